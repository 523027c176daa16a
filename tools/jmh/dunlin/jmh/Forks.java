package dunlin.jmh;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;

/** In JMH's own JVM: equips each fork of one benchmark, and collects what it recorded. */
final class Forks {
  /** The variables that a JVM takes flags from. */
  static final String[] FLAG_VARIABLES = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"};
  /** Set, to its number, in a fork that has the agent from elsewhere and must take it over. */
  static final String TAKE_OVER = "dunlin.jmh.fork";

  private final Settings settings;
  private final Installation installation;
  private final Recording recording;
  private Scratch scratch;
  private int started;

  Forks(Settings settings, Installation installation) {
    this.settings = settings;
    this.installation = installation;
    this.recording = new Recording(settings, installation);
  }

  /** The flags for the next fork. */
  List<String> prepare(BenchmarkParams benchmark) {
    started++;
    try {
      scratch = Scratch.create();
    } catch (IOException e) {
      throw new UncheckedIOException("dunlin: cannot make a temporary folder", e);
    }
    int fork = Math.max(0, number(benchmark));
    String theirs = String.join(" ", benchmark.getJvmArgs());
    for (String variable : FLAG_VARIABLES) theirs += " " + System.getenv(variable);

    List<String> flags = new ArrayList<>();
    flags.add(scratch.flag());
    flags.add(theirs.contains("libdunlin.so")
            ? "-D" + TAKE_OVER + "=" + fork
            : installation.agentFlag(settings.forAgent(benchmark, fork, scratch.recording())));
    flags.addAll(Workers.flagsBeside(theirs));
    return flags;
  }

  /** After a fork that measured at least one iteration. */
  List<Summary> collect(BenchmarkParams benchmark) {
    try (Scratch ended = scratch) {
      int fork = number(benchmark);
      return fork < 1 ? Collections.emptyList()
                      : Collections.singletonList(recording.add(benchmark, ended));
    }
  }

  // Warm-up forks come first, and have no number from 1 on.
  private int number(BenchmarkParams benchmark) {
    return started - benchmark.getWarmupForks();
  }
}
