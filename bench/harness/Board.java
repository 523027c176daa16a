package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The scoreboard's figures, gathered from its measurements. */
final class Board {
  final Map<Topic, List<Row>> rows = new EnumMap<>(Topic.class);
  final Map<Topic, List<String>> notes = new EnumMap<>(Topic.class);
  final Map<Workload, SwitchedSlowdown> switched = new EnumMap<>(Workload.class);
  final Map<Workload, Figure> ownAccount = new EnumMap<>(Workload.class);
  final Map<String, String> settings = new LinkedHashMap<>();

  void add(Topic topic, Row row) {
    rows.computeIfAbsent(topic, unused -> new ArrayList<>()).add(row);
  }

  void addWholeRuns(Workload workload, Rounds<Profiler, ProfiledRun> rounds) throws IOException {
    ToDoubleFunction<ProfiledRun> seconds = run -> run.pace().seconds();
    Figure none = Figure.median(rounds.series(Profiler.NONE, seconds));
    add(Topic.SLOWDOWN,
        Row.of(workload.toString(), Unit.PERCENT, Profiler.REAL,
               each -> rounds.ratio(each, Profiler.NONE, seconds).map(ratio -> ratio - 1))
            .withBase(workload == Workload.TOMCAT ? none.text(Unit.MICROSECONDS) + " a request"
                                                  : none.text(Unit.SECONDS)));
    if (workload.hasTail()) {
      add(Topic.TAIL,
          Row.added(workload.toString(), Unit.MILLISECONDS, rounds, run -> run.pace().p99()));
    }
    add(Topic.FOOTPRINT,
        Row.added("Memory, " + workload, Unit.MEGABYTES, rounds, run -> run.process().peakBytes()));
    addHandler(workload + ", median", rounds, 50, Target.HANDLER_MEDIAN);
    addHandler(workload + ", p99", rounds, 99, Target.HANDLER_P99);
    addDisk(workload, rounds);
    addStacks(workload, rounds);
    addLosses(workload, rounds);
    addOwnAccount(workload, rounds.results(Profiler.DUNLIN));
  }

  void addAccuracy(Rounds<Profiler, AccuracyBenchmark.Run> rounds) {
    add(Topic.ACCURACY, share("CPU time in the wrong method", rounds, run -> run.cpu().split()));
    add(Topic.ACCURACY, share("Error in total CPU time", rounds, run -> run.cpu().total()));
    add(Topic.ACCURACY, share("Bytes at the wrong site", rounds, run -> run.allocation().split()));
    add(Topic.ACCURACY, share("Error in total bytes", rounds, run -> run.allocation().total()));
  }

  private void addHandler(
      String label, Rounds<Profiler, ProfiledRun> rounds, int percent, Target target) {
    add(Topic.HANDLER,
        Row.of(label, Unit.MICROSECONDS, Profiler.SAMPLERS,
               each
               -> rounds.series(each, run -> run.profile().handlerSeconds().percentile(percent)))
            .withTarget(target));
  }

  private void addDisk(Workload workload, Rounds<Profiler, ProfiledRun> rounds) {
    add(Topic.DISK,
        Row.of(workload.toString(), Unit.KILOBYTES, Profiler.REAL,
               each -> rounds.series(each, run -> run.profile().bytes()))
            .withTarget(Target.DISK));
    List<String> counts =
        Profiler.REAL.stream()
            .map(each
                -> each + " "
                    + Unit.COUNT.text(
                        rounds.series(each, run -> run.profile().allocationSamples()).median()))
            .toList();
    note(Topic.DISK,
        "Allocation samples in a run of " + workload + ": " + String.join(", ", counts) + ".");
  }

  private void addStacks(Workload workload, Rounds<Profiler, ProfiledRun> rounds) {
    add(Topic.ACCURACY,
        share("Broken stacks, " + workload, rounds, run -> run.profile().stacks().brokenShare()));
    for (Profiler profiler : Profiler.REAL) {
      List<StackTally> tallies =
          rounds.results(profiler).stream().map(run -> run.profile().stacks()).toList();
      Table.note("faults in " + tallies.stream().mapToLong(StackTally::sampled).sum()
          + " stacks of " + profiler + ": " + StackTally.commonFaults(tallies));
    }
  }

  private void addLosses(Workload workload, Rounds<Profiler, ProfiledRun> rounds) {
    add(Topic.LOSSES, share("Unsampled CPU, " + workload, rounds, ProfiledRun::unsampledShare));
    ToDoubleFunction<Profiler> lost =
        each -> rounds.series(each, run -> run.profile().lost()).stream().sum();
    note(Topic.LOSSES,
        "Reported as lost in all runs of " + workload + ": "
            + Unit.COUNT.text(lost.applyAsDouble(Profiler.DUNLIN)) + " by Dunlin, "
            + Unit.COUNT.text(lost.applyAsDouble(Profiler.JFR)) + " by JFR.");
  }

  private void addOwnAccount(Workload workload, List<ProfiledRun> runs) throws IOException {
    double[] costs = new double[runs.size()];
    for (int i = 0; i < costs.length; i++) costs[i] = runs.get(i).profile().own().cost();
    ownAccount.put(workload, Figure.median(Series.of(costs)));
    DunlinInfo info = runs.getFirst().profile().own();
    settings.putIfAbsent("engine", info.property("cpu.engine"));
    settings.putIfAbsent("walker", info.property("walker"));
  }

  private void note(Topic topic, String note) {
    notes.computeIfAbsent(topic, unused -> new ArrayList<>()).add(note);
  }

  private static <R> Row share(
      String label, Rounds<Profiler, R> rounds, ToDoubleFunction<R> figure) {
    return Row.of(label, Unit.PERCENT, Profiler.REAL, each -> rounds.series(each, figure));
  }
}
