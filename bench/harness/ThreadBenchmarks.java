package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Programs that do little but switch between threads. */
final class ThreadBenchmarks {
  static final long MILLION_TASKS_STEPS = 10_000;

  private static final String NONE = "no agent";
  private static final String EMPTY = "empty agent";
  private static final String DUNLIN = "Dunlin";

  private ThreadBenchmarks() {}

  static void virtualThreads(Setup setup) throws IOException, InterruptedException {
    long steps = setup.scaled(MILLION_TASKS_STEPS);
    for (int jdk : List.of(21, 25)) {
      Table.title(steps + " times 100 tiny tasks on virtual threads, JDK " + jdk);
      Rounds<String, Child.Result> rounds = Rounds.interleave(setup.rounds(5),
          List.of(NONE, EMPTY, DUNLIN), agent -> runTasks(setup, jdk, agent, steps));
      Table.row("time, " + NONE, rounds.series(NONE, Child.Result::seconds), Unit.SECONDS);
      Table.row(
          "time, empty agent / none", rounds.ratio(EMPTY, NONE, Child.Result::seconds), Unit.RATIO);
      Table.row("time, Dunlin / empty agent", rounds.ratio(DUNLIN, EMPTY, Child.Result::seconds),
          Unit.RATIO, 1.1);
    }
  }

  static void engines(Setup setup) throws IOException, InterruptedException {
    Table.title("Threads that only wake each other, JDK " + setup.options().jdk());
    Rounds<String, Child.Result> rounds = Rounds.interleave(
        setup.rounds(5), List.of(NONE, "perf", "timer"), engine -> runPingPong(setup, engine));
    Table.row("process CPU, " + NONE, rounds.series(NONE, Child.Result::cpuSeconds), Unit.SECONDS);
    for (String engine : List.of("perf", "timer")) {
      Table.row("process CPU, " + engine + " / none",
          rounds.ratio(engine, NONE, Child.Result::cpuSeconds), Unit.RATIO);
    }
    Table.row("process CPU, perf / timer", rounds.ratio("perf", "timer", Child.Result::cpuSeconds),
        Unit.RATIO);
  }

  private static Child.Result runTasks(Setup setup, int jdk, String agent, long steps)
      throws IOException, InterruptedException {
    String flag = agent.equals(DUNLIN) ? Profiler.dunlinFlag(setup)
                                       : "-agentpath:" + setup.library("libempty_agent.so");
    List<String> flags = agent.equals(NONE) ? List.of() : List.of(flag);
    return Child.run(setup, setup.newFolder("virtual-threads-" + agent),
        Profiler.java(setup.jdk(jdk), flags, setup.workload("TinyTasks", steps)));
  }

  private static Child.Result runPingPong(Setup setup, String engine)
      throws IOException, InterruptedException {
    List<String> flags =
        engine.equals(NONE) ? List.of() : List.of(Profiler.dunlinFlag(setup, "engine=" + engine));
    Path folder = setup.newFolder("engines-" + engine);
    Child.Result result = Child.run(setup, folder,
        Profiler.java(setup.jdk(), flags, setup.workload("PingPong", setup.scaled(50_000))));
    if (!engine.equals(NONE)) {
      String used = new DunlinInfo(setup, folder.resolve(Profiler.OUTPUT)).property("cpu.engine");
      if (!used.equals(engine))
        throw new IOException("asked for " + engine + " and got " + used);
    }
    return result;
  }
}
