package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.consumer.RecordingFile;

/**
 * What one allocation sample costs, from outside: the process's CPU time for a fixed job at a dense
 * interval, so that the profiler's own threads and its writing count too.
 */
final class AllocationSampleBenchmark {
  private static final int INTERVAL_BYTES = 8192;
  private static final long REQUESTS = 300_000;

  private enum Agent { NONE, EMPTY_CALLBACK, DUNLIN, ASYNC_PROFILER }

  private record Run(double cpuSeconds, double samples) {}

  /** Seconds a sample: what the JVM spends to raise the event, and what each profiler adds. */
  private record Costs(Series event, Series dunlin, Series asyncProfiler) {}

  private AllocationSampleBenchmark() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    Table.title("One allocation sample below 60 frames, JDK " + setup.options().jdk());
    Costs costs = measure(setup);
    Table.row("the JVM's event, with an empty callback", costs.event(), Unit.NANOSECONDS);
    Table.row("added by Dunlin", costs.dunlin(), Unit.NANOSECONDS);
    Table.row("added by async-profiler", costs.asyncProfiler(), Unit.NANOSECONDS);
    Table.row("Dunlin / async-profiler", costs.dunlin().over(costs.asyncProfiler()), Unit.RATIO,
        Target.ALLOCATION_SAMPLE.ratio);
    Table.row("the same with the JVM's event in both",
        costs.dunlin().plus(costs.event()).over(costs.asyncProfiler().plus(costs.event())),
        Unit.RATIO);
  }

  static Row row(Setup setup) throws IOException, InterruptedException {
    Costs costs = measure(setup);
    return Row
        .of("An allocation sample", Unit.NANOSECONDS, Profiler.SAMPLERS,
            each -> each == Profiler.DUNLIN ? costs.dunlin() : costs.asyncProfiler())
        .withTarget(Target.ALLOCATION_SAMPLE);
  }

  private static Costs measure(Setup setup) throws IOException, InterruptedException {
    Rounds<Agent, Run> rounds =
        Rounds.interleave(setup.rounds(5), List.of(Agent.values()), agent -> runJob(setup, agent));
    Series floor = rounds.series(Agent.EMPTY_CALLBACK, Run::cpuSeconds);
    Series samples = rounds.series(Agent.DUNLIN, Run::samples);
    return new Costs(floor.minus(rounds.series(Agent.NONE, Run::cpuSeconds)).over(samples),
        rounds.series(Agent.DUNLIN, Run::cpuSeconds).minus(floor).over(samples),
        rounds.series(Agent.ASYNC_PROFILER, Run::cpuSeconds)
            .minus(floor)
            .over(rounds.series(Agent.ASYNC_PROFILER, Run::samples)));
  }

  /** Less a run with nothing to do, which takes out the profiler's start-up and exit. */
  private static Run runJob(Setup setup, Agent agent) throws IOException, InterruptedException {
    Run empty = runRequests(setup, agent, 0);
    Run full = runRequests(setup, agent, setup.scaled(REQUESTS));
    return new Run(full.cpuSeconds() - empty.cpuSeconds(), full.samples() - empty.samples());
  }

  private static Run runRequests(Setup setup, Agent agent, long requests)
      throws IOException, InterruptedException {
    Profiler owner = agent == Agent.DUNLIN ? Profiler.DUNLIN : Profiler.ASYNC_PROFILER;
    Path folder = owner.newFolder(setup, "alloc-sample");
    // A small heap is soon resident, so that page faults do not blur the difference.
    List<String> command =
        Profiler.java(setup.jdk(), List.of("-XX:+UseSerialGC", "-Xmx16m"), flags(setup, agent));
    command.addAll(setup.workload("DeepAllocations", requests));
    double cpuSeconds = Child.run(setup, folder, command).cpuSeconds();
    return new Run(cpuSeconds, countSamples(setup, agent, folder));
  }

  private static List<String> flags(Setup setup, Agent agent) {
    if (agent == Agent.DUNLIN)
      return List.of(Profiler.dunlinFlag(setup, "cpu=off", "alloc=" + INTERVAL_BYTES));
    if (agent == Agent.EMPTY_CALLBACK)
      return List.of("-agentpath:" + setup.library("libempty_agent.so") + "=" + INTERVAL_BYTES);
    if (agent == Agent.NONE)
      return List.of();
    return List.of("-agentpath:" + setup.library(Profiler.ASYNC_LIBRARY)
        + "=start,alloc=" + INTERVAL_BYTES + ",jfr,file=" + Profiler.JFR_FILE);
  }

  private static double countSamples(Setup setup, Agent agent, Path folder)
      throws IOException, InterruptedException {
    if (agent == Agent.DUNLIN) {
      DunlinInfo info = new DunlinInfo(setup, folder.resolve(Profiler.OUTPUT));
      if (info.lost() > 0) // a sample that is dropped costs less
        throw new IOException("Dunlin lost " + info.lost() + " samples in " + folder);
      return info.number("alloc.samples");
    }
    if (agent != Agent.ASYNC_PROFILER)
      return Double.NaN;
    long samples = 0;
    try (RecordingFile file = new RecordingFile(folder.resolve(Profiler.JFR_FILE))) {
      while (file.hasMoreEvents()) {
        if (file.readEvent().getEventType().getName().startsWith("jdk.ObjectAllocation"))
          samples++;
      }
    }
    return samples;
  }
}
