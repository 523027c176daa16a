package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The scoreboard's programs. Each runs as a whole, or for ever under `dunlin overhead`. */
enum Workload {
  JAVAC("javac", 3, "512m", "com.sun.tools.javac.comp.Attr.visitMethodDef"),
  TOMCAT("Tomcat and H2", 3, "512m", "service.OrderServlet.doGet"),
  LUCENE("Lucene", 3, "128m", "service.Catalogue.step"),
  GARBAGE("Allocation loop", 5, "128m", "workloads.Garbage.step"),
  VIRTUAL_THREADS("Virtual threads", 5, "128m", "workloads.TinyTasks.step");

  private static final String FOR_EVER = "for-ever";
  private static final long LUCENE_STEPS = 7000, GARBAGE_STEPS = 50_000;
  private static final long WARM_UP_SECONDS = 6, FLOOD_SECONDS = 3, TAIL_SECONDS = 2;
  private static final int TAIL_REQUESTS_A_SECOND = 1000;

  private final String label;
  private final int rounds;
  private final String heap;
  private final String progressMethod;

  Workload(String label, int rounds, String heap, String progressMethod) {
    this.label = label;
    this.rounds = rounds;
    this.heap = heap;
    this.progressMethod = progressMethod;
  }

  String progressMethod() {
    return progressMethod;
  }

  /** Whether its steps are a user's requests, whose tail someone waits for. */
  boolean hasTail() {
    return this == TOMCAT || this == LUCENE;
  }

  Rounds<Profiler, ProfiledRun> runWhole(Setup setup) throws IOException, InterruptedException {
    List<String> arguments = withHeap(wholeArguments(setup));
    return Rounds.interleave(setup.rounds(rounds), Profiler.ALL, profiler -> {
      Path folder = profiler.newFolder(setup, label);
      List<String> command = ProfiledRun.command(setup, profiler, arguments);
      try (Child jvm = new Child(setup, folder, command)) {
        return this == TOMCAT ? serve(setup, profiler, folder, jvm)
                              : work(setup, profiler, folder, jvm);
      }
    });
  }

  /** For javac a small package, so that each of its phases comes in every short window. */
  List<String> endlessArguments(Setup setup) throws IOException, InterruptedException {
    return withHeap(switch (this) {
      case JAVAC -> JavacBenchmark.packageArguments(setup, FOR_EVER);
      case TOMCAT -> Service.arguments(setup, List.of(), "service.Shop");
      case LUCENE -> Service.arguments(setup, List.of(), "service.Search", FOR_EVER);
      case GARBAGE -> setup.workload("Garbage", FOR_EVER);
      case VIRTUAL_THREADS -> setup.workload("TinyTasks", FOR_EVER);
    });
  }

  @Override
  public String toString() {
    return label;
  }

  private List<String> wholeArguments(Setup setup) throws IOException, InterruptedException {
    return switch (this) {
      case JAVAC -> JavacBenchmark.unpackSources(setup, "java.xml");
      case TOMCAT -> Service.arguments(setup, List.of(), "service.Shop");
      case LUCENE -> Service.arguments(setup, List.of(), "service.Search", Long.toString(setup.scaled(LUCENE_STEPS)));
      case GARBAGE -> setup.workload("Garbage", setup.scaled(GARBAGE_STEPS));
      case VIRTUAL_THREADS -> setup.workload("TinyTasks", setup.scaled(ThreadBenchmarks.MILLION_TASKS_STEPS));
    };
  }

  // All of a fixed heap is resident in every run, so that a difference in memory is the profiler's.
  private List<String> withHeap(List<String> arguments) {
    List<String> all =
        new ArrayList<>(List.of("-Xms" + heap, "-Xmx" + heap, "-XX:+AlwaysPreTouch"));
    all.addAll(arguments);
    return all;
  }

  private static ProfiledRun work(Setup setup, Profiler profiler, Path folder, Child jvm)
      throws IOException, InterruptedException {
    Child.Result process = jvm.finish();
    if (Files.exists(folder.resolve("classes")))
      Folders.delete(folder.resolve("classes"));
    Facts facts = Facts.read(process.output());
    return ProfiledRun.read(setup, profiler, folder, process,
        new ProfiledRun.Pace(facts.get("seconds"), facts.get("p99")));
  }

  private static ProfiledRun serve(Setup setup, Profiler profiler, Path folder, Child shop)
      throws IOException, InterruptedException {
    Service service = Service.await(setup, shop);
    service.flood(setup.scaled(WARM_UP_SECONDS));
    long seconds = setup.scaled(FLOOD_SECONDS);
    double secondsARequest = (double) seconds / service.flood(seconds);
    Series latencies =
        OpenLoop.run(service.url(), TAIL_REQUESTS_A_SECOND, setup.scaled(TAIL_SECONDS));
    return ProfiledRun.read(setup, profiler, folder, shop.finish(),
        new ProfiledRun.Pace(secondsARequest, latencies.percentile(99)));
  }
}
