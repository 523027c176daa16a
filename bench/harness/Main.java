package harness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the chosen benchmarks. A missed target is a result; only a broken run fails. */
public final class Main {
  private interface Benchmark {
    void run(Setup setup) throws IOException, InterruptedException;
  }

  private static final Map<String, Benchmark> BENCHMARKS = new LinkedHashMap<>();
  private static final List<String> ONLY_BY_NAME =
      List.of("javac", "tomcat", "startup", "memory", "alloc-sample", "soak");

  static {
    BENCHMARKS.put("scoreboard", Scoreboard::run);
    BENCHMARKS.put("javac", part(Scoreboard.wholeRuns(Workload.JAVAC)));
    BENCHMARKS.put("tomcat", part(Scoreboard.wholeRuns(Workload.TOMCAT)));
    BENCHMARKS.put("startup", part(Scoreboard.START_UP));
    BENCHMARKS.put("memory", part(Scoreboard.MEMORY));
    BENCHMARKS.put("overhead", OverheadBenchmarks::run);
    BENCHMARKS.put("sites", SiteTableBenchmark::run);
    BENCHMARKS.put("report", ReportBenchmark::run);
    BENCHMARKS.put("page", PageBenchmarks::draw);
    BENCHMARKS.put("page-day", PageBenchmarks::day);
    BENCHMARKS.put("converter", ConverterBenchmark::run);
    BENCHMARKS.put("virtual-threads", ThreadBenchmarks::virtualThreads);
    BENCHMARKS.put("engines", ThreadBenchmarks::engines);
    BENCHMARKS.put("attach", AttachBenchmark::run);
    BENCHMARKS.put("idle", CrowdBenchmarks::idle);
    BENCHMARKS.put("wall", CrowdBenchmarks::wall);
    BENCHMARKS.put("threads", CrowdBenchmarks::threads);
    BENCHMARKS.put("timing", TimingBenchmark::run);
    BENCHMARKS.put("timing-switch", TimingSwitchBenchmark::run);
    BENCHMARKS.put("timing-truth", TimingTruthBenchmark::run);
    BENCHMARKS.put("timing-javac", JavacBenchmark::timed);
    BENCHMARKS.put("span", TimingBenchmark::spans);
    BENCHMARKS.put("counters", CountersBenchmark::run);
    BENCHMARKS.put("api", ApiBenchmark::run);
    BENCHMARKS.put("nativemem", NativeMemoryBenchmarks::pairs);
    BENCHMARKS.put("memory-tomcat", NativeMemoryBenchmarks::tomcat);
    BENCHMARKS.put("alloc-sample", AllocationSampleBenchmark::run);
    BENCHMARKS.put("alloc-exact", ExactAllocationBenchmark::run);
    BENCHMARKS.put("latency-cost", LatencyBenchmarks::cost);
    BENCHMARKS.put("latency-tail", LatencyBenchmarks::tail);
    BENCHMARKS.put("fleet", FleetBenchmarks::following);
    BENCHMARKS.put("scrape-age", FleetBenchmarks::ageing);
    BENCHMARKS.put("soak", SoakBenchmark::run);
  }

  private Main() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Options options;
    try {
      options = Options.parse(List.of(args), BENCHMARKS.keySet(), ONLY_BY_NAME);
    } catch (IllegalArgumentException e) {
      System.err.println("bench: " + e.getMessage() + "\n\n" + usage());
      System.exit(2);
      return;
    }
    if (options.help()) {
      System.out.println(usage());
    } else if (!runAll(options)) {
      System.exit(1);
    }
  }

  private static Benchmark part(Scoreboard.Part part) {
    return setup -> Scoreboard.runPart(setup, part);
  }

  private static String usage() {
    return Options.USAGE + "\nNames: " + String.join(" ", BENCHMARKS.keySet())
        + "\nWith no name, all run but the soak, which takes half an hour, and the scoreboard's own parts.";
  }

  private static boolean runAll(Options options) throws IOException, InterruptedException {
    Setup setup = Setup.create(Path.of(System.getProperty("kit")),
        Path.of(System.getProperty("cache")), Path.of(System.getProperty("docs")), options);
    System.out.printf("%d cores. Each figure: median (10th to 90th percentile) of its rounds.%n",
        Runtime.getRuntime().availableProcessors());
    boolean succeeded = true;
    for (String name : options.names()) {
      try {
        BENCHMARKS.get(name).run(setup);
      } catch (IOException e) {
        System.err.println("bench: " + name + " failed: " + e.getMessage());
        succeeded = false;
      }
    }
    if (succeeded && !options.keep()) {
      Folders.delete(setup.runs());
    } else {
      System.out.println("\nThe runs' files are in " + setup.runs());
    }
    return succeeded;
  }
}
