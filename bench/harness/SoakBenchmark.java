package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** Half an hour of the service at a steady load, while classes and threads come and go. */
final class SoakBenchmark {
  private static final int STEPS = 30; // a third of them is warm-up
  private static final int STEP_SECONDS = 60;
  private static final int PAUSE_BETWEEN_REQUESTS_MILLIS = 7;
  private static final String COLUMNS = "%7s %6s %9s %12s %12s %7s %7s %10s %7s";
  private static final List<String> JVM_FLAGS =
      List.of("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch", "-XX:+ExplicitGCInvokesConcurrent");

  private record Reading(
      DunlinInfo info, double agentBytes, long residentBytes, int descriptors, int timers) {}

  private SoakBenchmark() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    Table.title("Soak of Tomcat with class and thread churn, JDK " + setup.options().jdk());
    Path folder = Profiler.DUNLIN.newFolder(setup, "soak");
    Path output = folder.resolve(Profiler.OUTPUT);
    List<String> arguments = Service.arguments(setup, JVM_FLAGS, "service.ChurningShop");
    try (Child shop = new Child(setup, folder, Profiler.DUNLIN.java(setup, arguments))) {
      List<Reading> readings = watch(setup, shop, output);
      shop.finish();
      printVerdicts(readings, new DunlinInfo(setup, output));
    }
  }

  /** Returns a reading from the end of each step. */
  private static List<Reading> watch(Setup setup, Child shop, Path output)
      throws IOException, InterruptedException {
    Service service = Service.await(setup, shop);
    // The recording is flushed about once a second, and each step must see a flush.
    long seconds = Math.max(2, setup.scaled(STEP_SECONDS));
    Table.note(String.format(COLUMNS, "minute", "cores", "agent MB", "resident MB", "descriptors",
        "timers", "losses", "disk MB/h", "cost %"));
    DunlinInfo first = new DunlinInfo(setup, output);
    List<Reading> readings = new ArrayList<>();
    while (readings.size() < STEPS) {
      try (Child load = service.startPacedLoad(seconds, PAUSE_BETWEEN_REQUESTS_MILLIS)) {
        Service.answered(load.finish());
      }
      DunlinInfo info = new DunlinInfo(setup, output);
      LiveProcess jvm = shop.live();
      Reading now = new Reading(
          info, info.number("memory.bytes"), jvm.residentBytes(), jvm.descriptors(), jvm.timers());
      printStep(first, readings.isEmpty() ? first : readings.getLast().info(), now);
      readings.add(now);
    }
    return readings;
  }

  private static void printStep(DunlinInfo first, DunlinInfo previous, Reading now)
      throws IOException {
    DunlinInfo info = now.info();
    Table.note(String.format(Locale.ROOT, "%7.1f %6.2f %9.2f %12.1f %12d %7d %7d %10.2f %7.2f",
        info.secondsSince(first) / 60, info.coresSince(previous, "process.cpu_ns"),
        now.agentBytes() / 1e6, now.residentBytes() / 1e6, now.descriptors(), now.timers(),
        info.lost(), diskPerHour(previous, info) / 1e6, 100 * info.costSince(previous)));
  }

  private static void printVerdicts(List<Reading> readings, DunlinInfo end) throws IOException {
    Table.note("Growth is the median of the last third less that of the middle third.");
    printGrowth("the agent's memory", readings, Reading::agentBytes, Unit.MEGABYTES, 1e6);
    printGrowth("resident memory", readings, Reading::residentBytes, Unit.MEGABYTES, 4e6);
    printGrowth("descriptors", readings, Reading::descriptors, Unit.COUNT, 4);
    printGrowth("timers", readings, Reading::timers, Unit.COUNT, 4);
    Table.row("losses", one(end.lost()), Unit.COUNT, 0);
    Table.row("recorded CPU differs from the process's by",
        one(Math.abs(end.recordedCpuShare() - 1)), Unit.PERCENT, 0.01);
    DunlinInfo warm = readings.get(STEPS / 3 - 1).info();
    DunlinInfo last = readings.getLast().info();
    Table.row("threads seen", one(end.number("threads.seen")), Unit.COUNT);
    Table.row("disk an hour, after warm-up", one(diskPerHour(warm, last)), Unit.MEGABYTES);
    Table.row("whole cost, after warm-up", one(last.costSince(warm)), Unit.PERCENT);
  }

  private static void printGrowth(String what, List<Reading> readings,
      ToDoubleFunction<Reading> figure, Unit unit, double target) {
    Series middle =
        new Series(readings.subList(STEPS / 3, 2 * STEPS / 3).stream().mapToDouble(figure));
    Series last = new Series(readings.subList(2 * STEPS / 3, STEPS).stream().mapToDouble(figure));
    Table.row("growth of " + what, one(last.median() - middle.median()), unit, target);
  }

  private static double diskPerHour(DunlinInfo from, DunlinInfo to) throws IOException {
    return to.growth(from, "disk_bytes") * 3600 / to.secondsSince(from);
  }

  private static Series one(double value) {
    return new Series(DoubleStream.of(value));
  }
}
