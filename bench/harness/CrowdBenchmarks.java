package harness;

import static harness.Profiler.ASYNC_PROFILER;
import static harness.Profiler.DUNLIN;
import static harness.Profiler.NONE;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Programs with thousands of threads. */
final class CrowdBenchmarks {
  private static final long SETTLING_MILLIS = 3000;
  private static final long IDLE_MILLIS = 20_000;
  private static final double IDLE_TARGET = 0.001;
  private static final String WALL_INTERVAL = "20ms";
  private static final double WALL_TARGET = 0.5;
  private static final double MEMORY_CAP = 64 << 20;

  /** Shares of a core. The agent's own account is NaN but for Dunlin. */
  private record Idle(double process, double ownAccount) {}

  /** The agent's figures are NaN but for Dunlin. */
  private record Busy(double resident, double ownPeak, double lost, double recordedCpu) {}

  private CrowdBenchmarks() {}

  static void idle(Setup setup) throws IOException, InterruptedException {
    Table.title("2,000 parked threads, as a share of a core, JDK " + setup.options().jdk());
    Rounds<Profiler, Idle> rounds = Rounds.interleave(
        setup.rounds(3), Profiler.NONE_AND_SAMPLERS, profiler -> runIdle(setup, profiler));
    Series none = rounds.series(NONE, Idle::process);
    Table.row("process CPU, no profiler", none, Unit.FINE_PERCENT);
    Table.row("process CPU, Dunlin", rounds.series(DUNLIN, Idle::process), Unit.FINE_PERCENT);
    Table.row("added by Dunlin", rounds.series(DUNLIN, Idle::process).minus(none),
        Unit.FINE_PERCENT, IDLE_TARGET);
    Table.row("added by async-profiler", rounds.series(ASYNC_PROFILER, Idle::process).minus(none),
        Unit.FINE_PERCENT);
    Table.row("Dunlin's own account", rounds.series(DUNLIN, Idle::ownAccount), Unit.FINE_PERCENT,
        IDLE_TARGET);
  }

  static void wall(Setup setup) throws IOException, InterruptedException {
    Table.title("Wall sampling of 2,000 parked threads every " + WALL_INTERVAL
        + ", as a share of a core, JDK " + setup.options().jdk());
    Rounds<Profiler, Double> rounds = Rounds.interleave(
        setup.rounds(3), Profiler.NONE_AND_SAMPLERS, profiler -> runWall(setup, profiler));
    Series none = rounds.series(NONE, cores -> cores);
    Series dunlin = rounds.series(DUNLIN, cores -> cores).minus(none);
    Series peer = rounds.series(ASYNC_PROFILER, cores -> cores).minus(none);
    Table.row("added by Dunlin", dunlin, Unit.FINE_PERCENT);
    Table.row("added by async-profiler", peer, Unit.FINE_PERCENT);
    Table.row("Dunlin / async-profiler", dunlin.over(peer), Unit.RATIO, WALL_TARGET);
  }

  static void threads(Setup setup) throws IOException, InterruptedException {
    Table.title("10,000 threads that run and allocate now and then, JDK " + setup.options().jdk());
    Rounds<Profiler, Busy> rounds = Rounds.interleave(
        setup.rounds(3), Profiler.NONE_AND_SAMPLERS, profiler -> runBusy(setup, profiler));
    Series none = rounds.series(NONE, Busy::resident);
    Table.row("peak resident memory, no profiler", none, Unit.MEGABYTES);
    Table.row("added by Dunlin", rounds.series(DUNLIN, Busy::resident).minus(none), Unit.MEGABYTES,
        MEMORY_CAP);
    Table.row("added by async-profiler", rounds.series(ASYNC_PROFILER, Busy::resident).minus(none),
        Unit.MEGABYTES);
    Table.row("Dunlin's own account of its peak", rounds.series(DUNLIN, Busy::ownPeak),
        Unit.MEGABYTES, MEMORY_CAP);
    Table.row("losses", rounds.series(DUNLIN, Busy::lost), Unit.COUNT, 0);
    Table.row("recorded CPU / the process's", rounds.series(DUNLIN, Busy::recordedCpu), Unit.RATIO);
  }

  private static List<String> parked(Setup setup) {
    // A compiler thread that ended would take its CPU time out of the sum.
    List<String> arguments = new ArrayList<>(List.of("-XX:-UseDynamicNumberOfCompilerThreads"));
    arguments.addAll(setup.workload("Parked", 2000));
    return arguments;
  }

  /** Wall sampling alone. */
  private static List<String> wallFlags(Setup setup, Profiler profiler) {
    if (profiler == DUNLIN)
      return List.of(Profiler.dunlinFlag(setup, "cpu=off", "alloc=off", "wall=" + WALL_INTERVAL));
    if (profiler == NONE)
      return List.of();
    return List.of("-agentpath:" + setup.library(Profiler.ASYNC_LIBRARY)
        + "=start,event=wall,interval=" + WALL_INTERVAL + ",jfr,file=" + Profiler.JFR_FILE);
  }

  private static double runWall(Setup setup, Profiler profiler)
      throws IOException, InterruptedException {
    List<String> command = Profiler.java(setup.jdk(), wallFlags(setup, profiler), parked(setup));
    try (Child jvm = new Child(setup, profiler.newFolder(setup, "wall"), command)) {
      jvm.awaitLine("parked");
      Thread.sleep(SETTLING_MILLIS);
      double cores = coresUsed(jvm.live(), setup.scaled(IDLE_MILLIS));
      jvm.finish();
      return cores;
    }
  }

  private static Idle runIdle(Setup setup, Profiler profiler)
      throws IOException, InterruptedException {
    Path folder = profiler.newFolder(setup, "idle");
    Path output = folder.resolve(Profiler.OUTPUT);
    try (Child jvm = new Child(setup, folder, profiler.java(setup, parked(setup)))) {
      jvm.awaitLine("parked");
      Thread.sleep(SETTLING_MILLIS);
      DunlinInfo before = profiler == DUNLIN ? new DunlinInfo(setup, output) : null;
      double process = coresUsed(jvm.live(), setup.scaled(IDLE_MILLIS));
      double own = before == null
          ? Double.NaN
          : new DunlinInfo(setup, output).coresSince(before, "cost", "total_ns");
      jvm.finish();
      return new Idle(process, own);
    }
  }

  private static double coresUsed(LiveProcess process, long millis)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    double before = process.threadsCpuSeconds();
    Thread.sleep(millis);
    double seconds = (System.nanoTime() - start) / 1e9;
    return (process.threadsCpuSeconds() - before) / seconds;
  }

  private static Busy runBusy(Setup setup, Profiler profiler)
      throws IOException, InterruptedException {
    Path folder = profiler.newFolder(setup, "threads");
    List<String> arguments =
        new ArrayList<>(List.of("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"));
    arguments.addAll(setup.workload("NowAndThen", setup.scaled(4)));
    double resident = Child.run(setup, folder, profiler.java(setup, arguments)).peakBytes();
    if (profiler != DUNLIN)
      return new Busy(resident, Double.NaN, Double.NaN, Double.NaN);
    DunlinInfo info = new DunlinInfo(setup, folder.resolve(Profiler.OUTPUT));
    return new Busy(
        resident, info.number("memory.peak_bytes"), info.lost(), info.recordedCpuShare());
  }
}
