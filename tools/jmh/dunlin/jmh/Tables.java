package dunlin.jmh;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;

/** What a benchmark's recording shows, and the way to more. */
final class Tables {
  private static final String[] ON_REQUEST = {
      "time", "wall", "lock", "span", "live", "nativemem", "counters"};

  private final Settings settings;
  private final Installation installation;
  private final String folder;
  private final StringBuilder text = new StringBuilder();

  Tables(Settings settings, Installation installation, Path folder) {
    this.settings = settings;
    this.installation = installation;
    this.folder = folder.toAbsolutePath().toString();
  }

  String describe(int iterations) throws IOException {
    if (!settings.valueOf("cpu").equals("off"))
      addHotMethods();
    // JDK 8 has no allocation samples, and many benchmarks none, which is news only when asked for.
    if (settings.switchesOn("alloc") || stacks("alloc", "bytes").total() > 0)
      add("alloc", "5%");
    for (String event : ON_REQUEST) {
      boolean isPreset = event.matches("wall|lock") && settings.valueOf(event).isEmpty()
          && settings.switchesOn("preset");
      if (settings.switchesOn(event) || isPreset)
        add(event, "1%");
    }
    String command = quoted(installation.command.toString());
    return text + "Recording of " + iterations + " measured iteration"
        + (iterations == 1 ? "" : "s") + ": " + printable(folder) + "\nMore: " + command
        + " report " + quoted(folder) + " --view tree\n      " + command + " view " + quoted(folder)
        + "\n";
  }

  private HotMethods stacks(String event, String value) throws IOException {
    Outcome export = installation.run(
        "export", folder, "--format=collapsed", "--event", event, "--value", value);
    return new HotMethods(export.succeeded ? export.output : "");
  }

  // By time, since a budget may give samples different weights.
  private void addHotMethods() throws IOException {
    long samples = stacks("cpu", "samples").total();
    if (samples == 0) {
      text.append("No CPU samples. Measure for longer, or sample more often, as with cpu=1ms.\n\n");
      return;
    }
    HotMethods methods = stacks("cpu", "ns");
    text.append(String.format(Locale.ROOT, "Hot methods: %,d sample%s, %.3f s of CPU\n\n%s\n",
        samples, samples == 1 ? "" : "s", methods.total() / 1e9, methods.table()));
  }

  private void add(String event, String cutoff) throws IOException {
    Outcome report = installation.run("report", folder, "--event", event, "--cutoff", cutoff);
    text.append(report.output.trim()).append("\n\n");
  }

  // In a form that can be pasted into a shell.
  private static String quoted(String word) {
    boolean isPlain = word.matches("[A-Za-z0-9/._+,:@%=-]+");
    return isPlain ? word : "'" + printable(word).replace("'", "'\\''") + "'";
  }

  static String printable(String word) {
    return word.replaceAll("\\p{Cc}", "?");
  }
}
