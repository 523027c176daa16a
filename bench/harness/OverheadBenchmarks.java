package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Holds `dunlin overhead --progress` to costs that are known. */
final class OverheadBenchmarks {
  private static final int EMPTY_TRIALS = 20;
  private static final double PLANTED = 0.02;
  private static final long INTERVAL_NANOS = 10_000_000;
  private static final List<String> NOTHING = List.of("--cpu", "off", "--alloc", "off");
  private static final Pattern SLOWDOWN = Pattern.compile(
      "\"slowdown_percent\".*?\"estimate\": (\\S+),.*?\"high\": (\\S+),.*?\"low\": (\\S+),",
      Pattern.DOTALL);

  private record Slowdown(double estimate, double low, double high) {
    Interval interval() {
      return new Interval(estimate, (high - low) / 2);
    }
  }

  private OverheadBenchmarks() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    Table.title("dunlin overhead --progress on steady work, JDK " + setup.options().jdk());
    int trials = setup.rounds(EMPTY_TRIALS);
    int quiet = 0;
    for (int trial = 0; trial < trials; trial++) {
      Slowdown slowdown = measure(setup, 4, NOTHING, 0);
      quiet += slowdown.low() <= 0 && slowdown.high() >= 0 ? 1 : 0;
    }
    // Fewer than 17 of 20 would happen once in 60 runs.
    Table.note("with nothing on, " + quiet + " of " + trials
        + " intervals hold zero: " + (quiet >= 0.85 * trials ? "met" : "MISSED"));

    List<String> cpuOnly = List.of("--alloc", "off");
    Slowdown plain = measure(setup, 60, cpuOnly, 0);
    long delay = Math.round(INTERVAL_NANOS * PLANTED / (1 + PLANTED));
    Slowdown planted = measure(setup, 60, cpuOnly, delay);
    Interval added = new Interval(planted.estimate() - plain.estimate(),
        Math.hypot(planted.interval().margin(), plain.interval().margin()));
    boolean isFound = planted.low() > 0 && Math.abs(added.mean() - PLANTED) <= added.margin();
    Slowdown timers = measure(setup, 60, List.of("--alloc", "off", "--engine", "timer"), 0);
    timers.interval().print("CPU sampling alone, with engine=timer", Unit.PERCENT, "");
    plain.interval().print("CPU sampling alone", Unit.PERCENT, "");
    planted.interval().print("with 2% planted in the handler", Unit.PERCENT, "");
    added.print("the difference", Unit.PERCENT, isFound ? "found" : "MISSED");
    Table.row("width of the three intervals",
        new Series(Stream.of(timers, plain, planted).mapToDouble(each -> each.high() - each.low())),
        Unit.PERCENT, 0.02);
  }

  private static Slowdown measure(Setup setup, long seconds, List<String> options, long delayNanos)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(setup.program("dunlin"), "overhead", "--json",
        "--progress", "SteadyWork.step", "--duration", Math.max(3, setup.scaled(seconds)) + "s"));
    command.addAll(options);
    command.addAll(List.of("--", "env", "HANDLER_DELAY_NS=" + delayNanos,
        "LD_PRELOAD=" + setup.library("libhandler_timer.so")));
    command.addAll(Profiler.NONE.java(setup, setup.workload("SteadyWork", 1)));
    String json = Files.readString(Child.run(setup, setup.newFolder("overhead"), command).output());
    Matcher found = SLOWDOWN.matcher(json);
    if (!found.find())
      throw new IOException("dunlin overhead gave no slowdown:\n" + json);
    return new Slowdown(Double.parseDouble(found.group(1)) / 100,
        Double.parseDouble(found.group(3)) / 100, Double.parseDouble(found.group(2)) / 100);
  }
}
