package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** An object under `alloc=exact`, against the least that any agent can pay to hear of it. */
final class ExactAllocationBenchmark {
  private static final String EMPTY = "empty callback";
  private static final String DUNLIN = "Dunlin";

  /** Seconds an object, on each thread. */
  private record Run(double oneThread, double twoThreads) {}

  private ExactAllocationBenchmark() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    Table.title("One object under alloc=exact, JDK " + setup.options().jdk());
    List<String> agents = List.of(EMPTY, DUNLIN);
    Rounds<String, Run> rounds =
        Rounds.interleave(setup.rounds(7), agents, agent -> measure(setup, agent));
    for (String agent : agents) {
      Table.row("an object, " + agent, rounds.series(agent, Run::oneThread), Unit.NANOSECONDS);
    }
    Table.row(
        "Dunlin / empty callback", rounds.ratio(DUNLIN, EMPTY, Run::oneThread), Unit.RATIO, 1.5);
    for (String agent : agents) {
      Table.row("two threads / one, " + agent,
          rounds.series(agent, run -> run.twoThreads() / run.oneThread()), Unit.RATIO);
    }
  }

  private static Run measure(Setup setup, String agent) throws IOException, InterruptedException {
    Path folder = setup.newFolder("alloc-exact");
    String flag = agent.equals(DUNLIN) ? Profiler.dunlinFlag(setup, "alloc=exact")
                                       : "-agentpath:" + setup.library("libempty_agent.so") + "=0";
    List<String> command = Profiler.java(
        setup.jdk(), List.of(flag), setup.workload("SmallObjects", setup.scaled(1500)));
    Facts nanos = Facts.read(Child.run(setup, folder, command).output());
    if (agent.equals(DUNLIN)) {
      double counted = Facts.exported(setup, folder, "--value", "objects")
                           .get("workloads.SmallObjects.batch;workloads.SmallObjects$Item");
      if (counted != nanos.get("objects"))
        throw new IOException("the objects are miscounted in " + folder);
    }
    return new Run(nanos.get("1") / 1e9, nanos.get("2") / 1e9);
  }
}
