package harness;

import static harness.Profiler.ASYNC_PROFILER;
import static harness.Profiler.DUNLIN;

import harness.Table.Unit;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** Prints the figures that every real program yields, whatever else its results hold. */
record Comparison<R>(Rounds<Profiler, R> rounds, Function<R, ProfiledRun> runOf) {
  static final double COST_TARGET = 0.005;

  void printCost() {
    ProfiledRun.OwnReport own = runs(DUNLIN).getFirst().own();
    Table.note("Dunlin's engine: " + own.engine() + "; walker: " + own.walker());
    Table.row("whole cost, as Dunlin reports it", series(DUNLIN, run -> run.own().cost()),
        Unit.PERCENT, COST_TARGET);
  }

  void printSampling() {
    printHandlerTime(50);
    printHandlerTime(99);
    printStacks();
    for (Profiler profiler : Profiler.REAL) {
      Table.row("disk an hour, from the whole run, " + profiler,
          series(profiler, ProfiledRun::bytesPerHour), Unit.MEGABYTES);
    }
  }

  private void printHandlerTime(int percent) {
    String label = "handler p" + percent + ", ";
    ToDoubleFunction<ProfiledRun> time = run -> run.sampling().handlerSeconds().percentile(percent);
    for (Profiler profiler : ProfiledRun.SAMPLERS) {
      Table.row(label + profiler, series(profiler, time), Unit.MICROSECONDS);
    }
    Table.row(label + "Dunlin / async-profiler",
        series(DUNLIN, time).over(series(ASYNC_PROFILER, time)), Unit.RATIO, 0.5);
  }

  private void printStacks() {
    ToDoubleFunction<ProfiledRun> broken = run -> run.sampling().stacks().brokenShare();
    Table.row("broken or unknown stacks, Dunlin", series(DUNLIN, broken), Unit.PERCENT, 0.005);
    printFaults(DUNLIN);
    Table.row(
        "broken or unknown stacks, async-profiler", series(ASYNC_PROFILER, broken), Unit.PERCENT);
    printFaults(ASYNC_PROFILER);
    Table.row("[unknown: not sampled], Dunlin",
        series(DUNLIN, run -> run.sampling().stacks().notSampledShare()), Unit.PERCENT);
  }

  private void printFaults(Profiler profiler) {
    List<StackTally> tallies = runs(profiler).stream().map(run -> run.sampling().stacks()).toList();
    Table.note("  of " + tallies.stream().mapToLong(StackTally::sampled).sum()
        + " samples: " + StackTally.commonFaults(tallies));
  }

  private List<ProfiledRun> runs(Profiler profiler) {
    return rounds.results(profiler).stream().map(runOf).toList();
  }

  private Series series(Profiler profiler, ToDoubleFunction<ProfiledRun> figure) {
    return new Series(runs(profiler).stream().mapToDouble(figure));
  }

  /** Prints a figure with no profiler, and then each profiler's as a ratio to it. */
  void printAgainstNone(String label, Unit unit, ToDoubleFunction<R> figure) {
    Table.row(label + ", no profiler", rounds.series(Profiler.NONE, figure), unit);
    for (Profiler profiler : Profiler.REAL) {
      Table.row(label + ", " + profiler + " / none", rounds.ratio(profiler, Profiler.NONE, figure),
          Unit.RATIO);
    }
  }
}
