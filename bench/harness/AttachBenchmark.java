package harness;

import static harness.Profiler.ASYNC_PROFILER;
import static harness.Profiler.DUNLIN;
import static harness.Profiler.NONE;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The longest pause that the warmed-up service sees while a profiler attaches to it. */
final class AttachBenchmark {
  private static final int WARM_UP_SECONDS = 3;
  private static final int PAUSE_BETWEEN_REQUESTS_MILLIS = 100;
  private static final long SETTLING_MILLIS = 1500;
  // Long enough for the work that an agent leaves to its own thread.
  private static final long WINDOW_MILLIS = 2000;
  private static final int LOAD_SECONDS = 4;

  private record Run(double longestPause, double commandSeconds) {}

  private AttachBenchmark() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    Table.title("Attaching to Tomcat under a light load, JDK " + setup.options().jdk());
    Rounds<Profiler, Run> rounds = Rounds.interleave(
        setup.rounds(5), Profiler.NONE_AND_SAMPLERS, profiler -> attach(setup, profiler));
    Table.row(
        "longest pause, no attach", rounds.series(NONE, Run::longestPause), Unit.MILLISECONDS);
    Table.row("longest pause, Dunlin", rounds.series(DUNLIN, Run::longestPause), Unit.MILLISECONDS,
        0.020);
    Table.row("longest pause, async-profiler", rounds.series(ASYNC_PROFILER, Run::longestPause),
        Unit.MILLISECONDS);
    Table.row("dunlin attach takes", rounds.series(DUNLIN, Run::commandSeconds), Unit.MILLISECONDS);
  }

  private static Run attach(Setup setup, Profiler profiler)
      throws IOException, InterruptedException {
    Path folder = profiler.newFolder(setup, "attach");
    // Roomy, so that few windows hold a collection.
    List<String> heap = List.of("-Xms512m", "-Xmx512m", "-Xmn384m");
    List<String> arguments = Service.arguments(setup, heap, "workloads.Heartbeat", "service.Shop");
    try (Child shop = new Child(setup, folder, NONE.java(setup, arguments))) {
      Service service = Service.await(setup, shop);
      service.flood(setup.scaled(WARM_UP_SECONDS));
      try (Child load = service.startPacedLoad(LOAD_SECONDS, PAUSE_BETWEEN_REQUESTS_MILLIS)) {
        Thread.sleep(SETTLING_MILLIS);
        long from = System.currentTimeMillis();
        double seconds = Child.run(setup, command(setup, profiler, shop.live(), folder)).seconds();
        long to = Math.max(from + WINDOW_MILLIS, System.currentTimeMillis());
        Service.answered(load.finish());
        Path beats = shop.finish().output();
        requireSamples(setup, profiler, folder);
        return new Run(Heartbeats.longestPause(beats, from, to), seconds);
      }
    }
  }

  private static String[] command(Setup setup, Profiler profiler, LiveProcess target, Path folder) {
    String pid = Long.toString(target.pid());
    if (profiler == NONE)
      return new String[] {"true"};
    if (profiler == ASYNC_PROFILER) {
      return new String[] {setup.jdk().resolve("bin/jcmd").toString(), pid, "JVMTI.agent_load",
          setup.library(Profiler.ASYNC_LIBRARY), '"' + Profiler.ASYNC_OPTIONS + '"'};
    }
    List<String> command = new ArrayList<>(List.of(
        setup.program("dunlin"), "attach", pid, "--out=" + folder.resolve(Profiler.OUTPUT)));
    for (String option : setup.options().agent().split(",")) {
      if (!option.isEmpty())
        command.add("--" + option);
    }
    return command.toArray(String[] ::new);
  }

  // An attach that failed quietly would be the quickest.
  private static void requireSamples(Setup setup, Profiler profiler, Path folder)
      throws IOException, InterruptedException {
    if (profiler == NONE)
      return;
    double samples = profiler == DUNLIN
        ? new DunlinInfo(setup, folder.resolve(Profiler.OUTPUT)).number("cpu.stacks")
        : new StackTally(Samples.read(setup, profiler, folder)).sampled();
    if (samples == 0)
      throw new IOException(profiler + " took no sample in " + folder);
  }
}
