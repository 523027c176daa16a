package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Self times, with the probes' cost taken out, against the same code without probes. */
final class TimingTruthBenchmark {
  private static final String TIMED = "workloads.KnownTimes$Timed";

  private record Case(String method, int microseconds) {
    String thread() {
      return method + "-" + microseconds;
    }
  }

  private static final List<Case> CASES =
      Stream.of("leaf", "caller")
          .flatMap(method -> Stream.of(1, 3, 10, 100).map(length -> new Case(method, length)))
          .toList();

  private TimingTruthBenchmark() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    List<MethodTimer> timers = List.of(MethodTimer.DUNLIN, MethodTimer.DUNLIN_BOTH);
    Rounds<MethodTimer, Map<Case, Double>> rounds =
        Rounds.interleave(setup.rounds(7), timers, timer -> measure(setup, timer));
    for (MethodTimer timer : timers) {
      Table.title("Self time against the truth, " + timer + ", JDK " + setup.options().jdk());
      Table.note("A caller calls five tiny timed methods in each microsecond of its own.");
      for (Case each : CASES) {
        String label = each.method() + " of " + each.microseconds() + " us";
        Table.row(
            label + ", reported / true", rounds.series(timer, run -> run.get(each)), Unit.RATIO);
        Table.row("  off by", rounds.series(timer, run -> Math.abs(run.get(each) - 1)),
            Unit.PERCENT, 0.05);
      }
    }
  }

  private static Map<Case, Double> measure(Setup setup, MethodTimer timer)
      throws IOException, InterruptedException {
    Path folder = timer.newFolder(setup);
    List<String> command = Profiler.java(setup.jdk(), List.of(timer.flag(setup, TIMED)),
        setup.workload("KnownTimes", setup.scaled(800)));
    Facts truth = Facts.read(Child.run(setup, folder, command).output());
    Map<Case, Double> ratios = new HashMap<>();
    for (Case each : CASES) {
      String method = TIMED + "." + each.method();
      double calls = Facts.ofTiming(setup, folder, "calls", each.thread()).get(method);
      if (calls != truth.get(each.thread() + ".calls"))
        throw new IOException("the calls of " + each.thread() + " are miscounted in " + folder);
      // The export has no line for a method with no time left.
      double nanos =
          Facts.ofTiming(setup, folder, "ns", each.thread()).numbers().getOrDefault(method, 0.0);
      ratios.put(each, nanos / calls / truth.get(each.thread()));
    }
    return ratios;
  }
}
