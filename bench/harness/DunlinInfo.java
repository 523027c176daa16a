package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What `dunlin info --json` says of a recording of one JVM, up to its latest flush. */
final class DunlinInfo {
  private final Json json;

  DunlinInfo(Setup setup, Path recording) throws IOException, InterruptedException {
    Child.Result info =
        Child.run(setup, setup.program("dunlin"), "info", recording.toString(), "--json");
    json = new Json("dunlin info", Files.readString(info.output()));
  }

  /** Handlers, callbacks and the agent's thread, as a share of the program's own CPU time. */
  double cost() throws IOException {
    return number("cost", "percent") / 100;
  }

  double costSince(DunlinInfo earlier) throws IOException {
    return growth(earlier, "cost", "total_ns") / growth(earlier, "cost", "program_cpu_ns");
  }

  /** The growth of a counter of nanoseconds, as a share of the time that has passed. */
  double coresSince(DunlinInfo earlier, String... path) throws IOException {
    return growth(earlier, path) / 1e9 / secondsSince(earlier);
  }

  double secondsSince(DunlinInfo earlier) throws IOException {
    double seconds = growth(earlier, "to_ms") / 1e3;
    if (seconds <= 0)
      throw new IOException("nothing was flushed between two readings of the recording");
    return seconds;
  }

  double growth(DunlinInfo earlier, String... path) throws IOException {
    return number(path) - earlier.number(path);
  }

  /** The sum over all reasons. */
  long lost() {
    return json.sum("lost\\.\\w+");
  }

  /** The CPU time in the samples on disk, over the process's clock. */
  double recordedCpuShare() throws IOException {
    return number("events", "cpu", "selected", "ns") / number("process.cpu_ns");
  }

  boolean isRecorded(String event) throws IOException {
    return json.isTrue("events", event, "recorded");
  }

  String property(String key) throws IOException {
    return json.string(key);
  }

  double number(String... path) throws IOException {
    return json.number(path);
  }
}
