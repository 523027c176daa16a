package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What `dunlin info --json` says of a recording of one JVM. */
final class DunlinInfo {
  private final String json;

  DunlinInfo(Setup setup, Path recording) throws IOException, InterruptedException {
    json = Files.readString(
        Child.run(setup, setup.program("dunlin"), "info", recording.toString(), "--json").output());
  }

  /** Handlers, callbacks and the agent's thread, as a share of the process's CPU time. */
  double cost() throws IOException {
    return (counter("cost.handler_ns") + counter("cost.callback_ns") + counter("cost.thread_ns"))
        / counter("process.cpu_ns");
  }

  String property(String key) throws IOException {
    return find(key, "\"([^\"]*)\"");
  }

  private double counter(String name) throws IOException {
    return Double.parseDouble(find(name, "(\\d+)"));
  }

  // The JDK has no JSON parser, and these keys occur once.
  private String find(String key, String valuePattern) throws IOException {
    Matcher matcher =
        Pattern.compile("\"" + Pattern.quote(key) + "\"\\s*:\\s*" + valuePattern).matcher(json);
    if (!matcher.find())
      throw new IOException("dunlin info has no " + key);
    return matcher.group(1);
  }
}
