package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** What counting adds to creating, throwing and catching an exception. */
final class CountersBenchmark {
  private static final String WITHOUT = "counters=off";
  private static final String WITH = "counters";

  /** Seconds an exception. */
  private record Run(double traced, double stackless) {}

  private CountersBenchmark() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    Table.title("Creating, throwing and catching an exception, JDK " + setup.options().jdk());
    Rounds<String, Run> rounds = Rounds.interleave(
        setup.rounds(7), List.of(WITHOUT, WITH), option -> measure(setup, option));
    print(rounds, "with a trace", Run::traced);
    print(rounds, "with no trace", Run::stackless);
  }

  private static void print(Rounds<String, Run> rounds, String kind, ToDoubleFunction<Run> figure) {
    Table.row(kind + ", not counted", rounds.series(WITHOUT, figure), Unit.NANOSECONDS);
    Table.row(kind + ", counted", rounds.series(WITH, figure), Unit.NANOSECONDS);
    Table.row(kind + ", counted / not", rounds.ratio(WITH, WITHOUT, figure), Unit.RATIO);
  }

  private static Run measure(Setup setup, String option) throws IOException, InterruptedException {
    Path folder = setup.newFolder(option);
    List<String> command = Profiler.java(setup.jdk(), List.of(Profiler.dunlinFlag(setup, option)),
        setup.workload("Exceptions", setup.scaled(300_000)));
    Facts nanos = Facts.read(Child.run(setup, folder, command).output());
    if (option.equals(WITH) && counted(setup, folder) != nanos.get("created"))
      throw new IOException("the exceptions are miscounted in " + folder);
    return new Run(nanos.get("TRACED") / 1e9, nanos.get("STACKLESS") / 1e9);
  }

  private static double counted(Setup setup, Path folder) throws IOException, InterruptedException {
    Facts stacks = Facts.exported(setup, folder, "--event", "counters");
    double total = 0;
    for (Map.Entry<String, Double> stack : stacks.numbers().entrySet()) {
      if (stack.getKey().startsWith("Exceptions created;workloads.Exceptions$"))
        total += stack.getValue();
    }
    return total;
  }
}
