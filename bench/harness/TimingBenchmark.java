package harness;

import static harness.MethodTimer.ASYNC_PROFILER;
import static harness.MethodTimer.DUNLIN;
import static harness.MethodTimer.DUNLIN_BOTH;
import static harness.MethodTimer.DUNLIN_SPAN;
import static harness.MethodTimer.JFR;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** What timing, or making it a span, adds to one call. */
final class TimingBenchmark {
  private static final double TARGET = Target.TIMED_CALL.ratio;
  private static final int JDK = 25; // the first with JFR's method timing
  private static final String TIMED = "workloads.TimedCalls$Timed";

  /** Seconds a call, and the bytes that it allocates. */
  private record Run(double shallow, double deep, double twoThreads, double virtual,
      double virtualOutermost, double bytes) {}

  private TimingBenchmark() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    Table.title("What timing adds to one call, JDK " + JDK);
    List<MethodTimer> timers = List.of(DUNLIN, DUNLIN_BOTH, JFR, ASYNC_PROFILER);
    Rounds<MethodTimer, Run> rounds =
        Rounds.interleave(setup.rounds(7), timers, timer -> measure(setup, timer));
    for (MethodTimer timer : timers) {
      Table.row("a call, " + timer, rounds.series(timer, Run::shallow), Unit.NANOSECONDS);
    }
    Table.row("Dunlin / JFR", rounds.ratio(DUNLIN, JFR, Run::shallow), Unit.RATIO, TARGET);
    Table.row(
        "Dunlin / async-profiler", rounds.ratio(DUNLIN, ASYNC_PROFILER, Run::shallow), Unit.RATIO);
    Table.row("clock=both / JFR", rounds.ratio(DUNLIN_BOTH, JFR, Run::shallow), Unit.RATIO);
    Table.row("on a virtual thread, Dunlin / JFR", rounds.ratio(DUNLIN, JFR, Run::virtual),
        Unit.RATIO, TARGET);
    Table.row("there with no timed caller, Dunlin / JFR",
        rounds.ratio(DUNLIN, JFR, Run::virtualOutermost), Unit.RATIO, TARGET);
    printGrowth(rounds, "500 timed callers / one", Run::deep);
    printGrowth(rounds, "two threads / one", Run::twoThreads);
  }

  static Row row(Setup setup) throws IOException, InterruptedException {
    Rounds<MethodTimer, Run> rounds =
        Rounds.interleave(setup.rounds(5), List.of(DUNLIN, JFR), timer -> measure(setup, timer));
    return Row
        .of("A timed call", Unit.NANOSECONDS, List.of(Profiler.DUNLIN, Profiler.JFR),
            each -> rounds.series(each == Profiler.JFR ? JFR : DUNLIN, Run::shallow))
        .withTarget(Target.TIMED_CALL);
  }

  static void spans(Setup setup) throws IOException, InterruptedException {
    Table.title("What a span adds to one call, JDK " + JDK);
    List<MethodTimer> timers = List.of(DUNLIN_SPAN, JFR);
    Rounds<MethodTimer, Run> rounds =
        Rounds.interleave(setup.rounds(7), timers, timer -> measure(setup, timer));
    for (MethodTimer timer : timers) {
      Table.row("a call, " + timer, rounds.series(timer, Run::shallow), Unit.NANOSECONDS);
    }
    printAgainstJfr(rounds, "span / JFR", Run::shallow);
    printAgainstJfr(rounds, "on two threads, span / JFR", Run::twoThreads);
    printAgainstJfr(rounds, "on a virtual thread, span / JFR", Run::virtual);
    printAgainstJfr(rounds, "there in no other span, span / JFR", Run::virtualOutermost);
    Table.row("past the limit of depth, span / JFR", rounds.ratio(DUNLIN_SPAN, JFR, Run::deep),
        Unit.RATIO);
    Table.row("bytes allocated by a span", rounds.series(DUNLIN_SPAN, Run::bytes), Unit.COUNT, 0);
  }

  private static void printAgainstJfr(
      Rounds<MethodTimer, Run> rounds, String label, ToDoubleFunction<Run> figure) {
    Table.row(label, rounds.ratio(DUNLIN_SPAN, JFR, figure), Unit.RATIO, 1);
  }

  private static void printGrowth(
      Rounds<MethodTimer, Run> rounds, String label, ToDoubleFunction<Run> figure) {
    for (MethodTimer timer : List.of(DUNLIN, JFR, ASYNC_PROFILER)) {
      Table.row(label + ", " + timer,
          rounds.series(timer, run -> figure.applyAsDouble(run) / run.shallow()), Unit.RATIO);
    }
  }

  private static Run measure(Setup setup, MethodTimer timer)
      throws IOException, InterruptedException {
    Path folder = timer.newFolder(setup);
    List<String> command = Profiler.java(setup.jdk(JDK), List.of(timer.flag(setup, TIMED)),
        setup.workload("TimedCalls", setup.scaled(2000)));
    Facts nanos = Facts.read(Child.run(setup, folder, command).output());
    long made = (long) nanos.get("calls");
    long counted = timer.calls(setup, folder, TIMED + ".leaf");
    if (counted != made)
      throw new IOException(timer + " counted " + counted + " of " + made + " calls in " + folder);
    return new Run(nanos.get("SHALLOW") / 1e9, nanos.get("DEEP") / 1e9,
        nanos.get("TWO_THREADS") / 1e9, nanos.get("VIRTUAL") / 1e9,
        nanos.get("VIRTUAL_OUTERMOST") / 1e9, nanos.get("bytes"));
  }
}
