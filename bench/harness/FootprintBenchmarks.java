package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** What a profiler adds to a program that needs little. */
final class FootprintBenchmarks {
  private FootprintBenchmarks() {}

  static void startup(Setup setup) throws IOException, InterruptedException {
    Table.title("Start-up and exit of an empty program, JDK " + setup.options().jdk());
    printAdded(measure(setup, "startup", 20, setup.workload("Empty", 0)), Child.Result::seconds,
        Unit.MILLISECONDS, 0.25);
  }

  static void memory(Setup setup) throws IOException, InterruptedException {
    Table.title("Peak resident memory of a small program, JDK " + setup.options().jdk());
    // All of a fixed heap is resident in every run, so that the difference is the profiler's.
    List<String> arguments = new ArrayList<>(List.of("-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch"));
    arguments.addAll(setup.workload("WordCount", setup.scaled(3000)));
    printAdded(
        measure(setup, "memory", 3, arguments), Child.Result::peakBytes, Unit.MEGABYTES, 0.5);
  }

  private static Rounds<Profiler, Child.Result> measure(Setup setup, String name, int usualRounds,
      List<String> arguments) throws IOException, InterruptedException {
    return Rounds.interleave(setup.rounds(usualRounds), Profiler.ALL,
        each -> Child.run(setup, each.newFolder(setup, name), each.java(setup, arguments)));
  }

  private static void printAdded(Rounds<Profiler, Child.Result> rounds,
      ToDoubleFunction<Child.Result> figure, Unit unit, double target) {
    Series none = rounds.series(Profiler.NONE, figure);
    Table.row("no profiler", none, unit);
    for (Profiler profiler : Profiler.REAL) {
      Table.row("added by " + profiler, rounds.series(profiler, figure).minus(none), unit);
    }
    Series dunlin = rounds.series(Profiler.DUNLIN, figure).minus(none);
    Series peer = rounds.series(Profiler.ASYNC_PROFILER, figure).minus(none);
    Table.row("added, Dunlin / async-profiler", dunlin.over(peer), Unit.RATIO, target);
  }
}
