package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;

/** Switching timing on and off in a live JVM: how long it pauses, and what it leaves behind. */
final class TimingSwitchBenchmark {
  private static final int CLASSES = 1000;
  // Long enough for the work that the agent leaves to its own thread, and for a flush.
  private static final long SETTLING_MILLIS = 2000;
  private static final long WARM_UP_MILLIS = 1500;
  private static final long TURN_MILLIS = 40;

  private record Window(long from, long to) {}

  private record Pauses(double idle, double on, double off, double longestStep, double classes) {}

  private record Slowdowns(double whileOn, double afterwards) {}

  private TimingSwitchBenchmark() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    String only = "Dunlin";
    Table.title("Switching H2's and Tomcat's classes on and off, JDK " + setup.options().jdk());
    Rounds<String, Pauses> pauses =
        Rounds.interleave(setup.rounds(5), List.of(only), unused -> measurePauses(setup));
    Table.row("classes", pauses.series(only, Pauses::classes), Unit.COUNT);
    Table.row("longest pause, no switch", pauses.series(only, Pauses::idle), Unit.MILLISECONDS);
    Table.row("longest pause, on", pauses.series(only, Pauses::on), Unit.MILLISECONDS, 0.050);
    Table.row("longest pause, off", pauses.series(only, Pauses::off), Unit.MILLISECONDS, 0.050);
    Table.row("longest step, as Dunlin reports it", pauses.series(only, Pauses::longestStep),
        Unit.MILLISECONDS);

    Table.title("Map look-ups against a JVM with no agent, JDK " + setup.options().jdk());
    Rounds<String, Slowdowns> speed =
        Rounds.interleave(setup.rounds(7), List.of(only), unused -> measureSlowdowns(setup));
    Table.row("time, while timed / never", speed.series(only, Slowdowns::whileOn), Unit.RATIO);
    Table.row("time, after time=off / never", speed.series(only, Slowdowns::afterwards), Unit.RATIO,
        1.02);
  }

  private static Pauses measurePauses(Setup setup) throws IOException, InterruptedException {
    Path folder = setup.newFolder("timing-switch");
    Path jars = setup.kit().resolve("service");
    String classPath = String.join(":", setup.library("workloads.jar"),
        jars.resolve("h2.jar").toString(), jars.resolve("tomcat-embed-core.jar").toString());
    // Roomy, so that few windows hold a collection.
    List<String> arguments = List.of("-Xms512m", "-Xmx512m", "-Xmn384m", "-cp", classPath,
        "workloads.Heartbeat", "workloads.ManyClasses");
    try (Child jvm = new Child(setup, folder, Profiler.DUNLIN.java(setup, arguments))) {
      jvm.awaitLine("ready");
      Window idle = settle(System.currentTimeMillis());
      Window on = settle(setTiming(setup, jvm, "org.h2.*", "org.apache.*"));
      double classes =
          new DunlinInfo(setup, folder.resolve(Profiler.OUTPUT)).number("time.classes");
      if (classes < CLASSES)
        throw new IOException("only " + classes + " classes had probes in " + folder);
      Window off = settle(setTiming(setup, jvm, "off"));
      Path beats = jvm.finish().output();
      DunlinInfo info = requireCalls(setup, folder);
      return new Pauses(Heartbeats.longestPause(beats, idle.from(), idle.to()),
          Heartbeats.longestPause(beats, on.from(), on.to()),
          Heartbeats.longestPause(beats, off.from(), off.to()),
          info.number("time.longest_switch_ns") / 1e9, classes);
    }
  }

  private static Window settle(long from) throws InterruptedException {
    Thread.sleep(SETTLING_MILLIS);
    return new Window(from, System.currentTimeMillis());
  }

  private static Slowdowns measureSlowdowns(Setup setup) throws IOException, InterruptedException {
    Path folder = setup.newFolder("timing-switch");
    List<String> arguments = setup.workload("Lookups", 0);
    try (Child probed = new Child(setup, folder, Profiler.DUNLIN.java(setup, arguments));
         Child never =
             new Child(setup, setup.newFolder("never"), Profiler.NONE.java(setup, arguments))) {
      compare(probed, never, "before", WARM_UP_MILLIS / 2);
      setTiming(setup, probed, "workloads.Lookups*", "java.util.HashMap*");
      double whileOn = compare(probed, never, "on", WARM_UP_MILLIS / 2);
      setTiming(setup, probed, "off");
      compare(probed, never, "off", WARM_UP_MILLIS);
      DoubleStream.Builder turns = DoubleStream.builder();
      for (long turn = setup.scaled(20); turn > 0; turn--) {
        turns.add(compare(probed, never, "turn" + turn, TURN_MILLIS));
      }
      probed.finish();
      never.finish();
      requireCalls(setup, folder);
      return new Slowdowns(whileOn, new Series(turns.build()).median());
    }
  }

  /** The two work one after the other. */
  private static double compare(Child probed, Child never, String turn, long millis)
      throws IOException, InterruptedException {
    return work(probed, turn, millis) / work(never, turn, millis);
  }

  private static double work(Child jvm, String turn, long millis)
      throws IOException, InterruptedException {
    jvm.send(turn + " " + millis);
    return Double.parseDouble(jvm.awaitLine(turn + " .*").split(" ")[1]);
  }

  /** Returns when the command began. */
  private static long setTiming(Setup setup, Child jvm, String... patterns)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(List.of(setup.program("dunlin"), "set", Long.toString(jvm.live().pid())));
    for (String pattern : patterns) command.add("--time=" + pattern);
    long start = System.currentTimeMillis();
    Child.run(setup, command.toArray(String[] ::new));
    return start;
  }

  // A switch that failed quietly would be the quickest.
  private static DunlinInfo requireCalls(Setup setup, Path folder)
      throws IOException, InterruptedException {
    DunlinInfo info = new DunlinInfo(setup, folder.resolve(Profiler.OUTPUT));
    if (info.number("time.context_lookups") == 0)
      throw new IOException("no call was counted in " + folder);
    return info;
  }
}
