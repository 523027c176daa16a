package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What `dunlin info --json` says of a recording of one JVM, up to its latest flush. */
final class DunlinInfo {
  private static final String NUMBER = "([-+.\\deE]+)";

  private final String json;

  DunlinInfo(Setup setup, Path recording) throws IOException, InterruptedException {
    json = Files.readString(
        Child.run(setup, setup.program("dunlin"), "info", recording.toString(), "--json").output());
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
    return Pattern.compile(key("lost\\.\\w+") + "(\\d+)")
        .matcher(json)
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)))
        .sum();
  }

  /** The CPU time in the samples on disk, over the process's clock. */
  double recordedCpuShare() throws IOException {
    return number("events", "cpu", "selected", "ns") / number("process.cpu_ns");
  }

  String property(String key) throws IOException {
    return find("\"([^\"]*)\"", key);
  }

  double number(String... path) throws IOException {
    return Double.parseDouble(find(NUMBER, path));
  }

  // The JDK has no JSON parser. Each key of the path is the first of its name after the one before.
  private String find(String valuePattern, String... path) throws IOException {
    StringBuilder pattern = new StringBuilder();
    for (String name : path)
      pattern.append(pattern.isEmpty() ? "" : ".*?").append(key(Pattern.quote(name)));
    Matcher matcher = Pattern.compile(pattern + valuePattern, Pattern.DOTALL).matcher(json);
    if (!matcher.find())
      throw new IOException("dunlin info has no " + String.join("/", path));
    return matcher.group(1);
  }

  private static String key(String pattern) {
    return "\"" + pattern + "\"\\s*:\\s*";
  }
}
