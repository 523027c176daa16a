package dunlin.jmh;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.openjdk.jmh.profile.ProfilerException;

/** Finds mistakes before any benchmark runs. JMH prints the exception's message and stops. */
final class Preflight {
  private static final String HELP = "Usage: -prof 'dunlin:OPTION=VALUE;OPTION=VALUE'\n\n"
      + "Records the measured iterations of each benchmark, and prints the hot methods.\n\n"
      + "  dir=DIR                   Where each benchmark gets its folder (default: dunlin-jmh)\n"
      + "  home=DIR                  Where Dunlin is installed\n"
      + "                            (default: by this jar, else DUNLIN_HOME, else on the PATH)\n"
      + "  help                      Show this\n\nThe agent's options:\n";

  // JMH makes a profiler for each benchmark, and drops one that throws then without a word.
  private static String accepted;

  private Preflight() {}

  static synchronized void check(Settings settings, Installation installation)
      throws ProfilerException {
    if (settings.typed.equals(accepted))
      return;
    try {
      if (settings.wantsHelp)
        throw new ProfilerException(HELP + agentHelp(installation));
      checkFolder(settings.dir);
      tryAgent(settings, installation);
    } catch (IOException e) {
      throw new ProfilerException("dunlin: " + e);
    }
    accepted = settings.typed;
  }

  // The command's flags, spelt as options.
  private static String agentHelp(Installation installation) throws IOException {
    String help = installation.run("check", "--help").orThrow();
    String flags = help.replaceFirst("(?s).*\nOptions:\n.*?(?m)^(?=  --)", "");
    return flags.replaceFirst("(?s)\n\n.*", "\n").replaceAll("(?m)^  --(\\w+) (\\S+)", "  $1=$2  ");
  }

  private static void checkFolder(Path dir) throws ProfilerException {
    Path existing = dir.toAbsolutePath();
    while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS)) existing = existing.getParent();
    if (Files.isDirectory(existing) && Files.isWritable(existing))
      return;
    throw new ProfilerException("dunlin: cannot write to " + dir + ": " + existing
        + " is not a writable folder; choose another with dir=DIR");
  }

  private static void tryAgent(Settings settings, Installation installation)
      throws IOException, ProfilerException {
    Outcome outcome;
    try (Scratch scratch = Scratch.create()) {
      List<String> options = settings.forAgent("check", 0, scratch.recording());
      options.add("onerror=fail");
      String java = Paths.get(System.getProperty("java.home"), "bin", "java").toString();
      ProcessBuilder jvm = new ProcessBuilder(java, installation.agentFlag(options), "-version");
      jvm.environment().keySet().removeAll(Arrays.asList(Forks.FLAG_VARIABLES));
      outcome = Outcome.of(jvm);
    }
    if (outcome.succeeded)
      return;
    StringJoiner complaints = new StringJoiner("\n", "", "\n-prof dunlin:help lists the options.");
    complaints.setEmptyValue("dunlin: the agent does not load:\n" + outcome.output.trim());
    for (String line : outcome.output.split("\n")) {
      if (line.startsWith("dunlin: "))
        complaints.add(line);
    }
    throw new ProfilerException(complaints.toString());
  }
}
