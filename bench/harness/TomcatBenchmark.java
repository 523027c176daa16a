package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The service in bench/service, under all the load that wrk can give it on loopback. */
final class TomcatBenchmark {
  private static final int PHASE_SECONDS = 10; // of warm-up, and then of measurement

  /** The rates and the cost, which is NaN but for Dunlin, are those after warm-up. */
  private record Run(ProfiledRun profiled, long allRequests, double requestsPerSecond,
      double growthPerHour, double cost) {}

  private TomcatBenchmark() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    Table.title("Tomcat and H2 under load, JDK " + setup.options().jdk());
    Rounds<Profiler, Run> rounds =
        Rounds.interleave(setup.rounds(3), Profiler.ALL, profiler -> serve(setup, profiler));
    Comparison<Run> comparison = new Comparison<>(rounds, Run::profiled);
    comparison.printCost();
    Table.row("whole cost, after warm-up", rounds.series(Profiler.DUNLIN, Run::cost), Unit.PERCENT,
        Comparison.COST_TARGET);
    comparison.printSampling();
    Table.row("disk an hour, after warm-up, Dunlin",
        rounds.series(Profiler.DUNLIN, Run::growthPerHour), Unit.MEGABYTES, 20e6);
    comparison.printAgainstNone("process CPU a request", Unit.MICROSECONDS,
        run -> run.profiled().process().cpuSeconds() / run.allRequests());
    comparison.printAgainstNone("requests after warm-up", Unit.PER_SECOND, Run::requestsPerSecond);
  }

  private static Run serve(Setup setup, Profiler profiler)
      throws IOException, InterruptedException {
    Path folder = profiler.newFolder(setup, "tomcat");
    Path output = folder.resolve(Profiler.OUTPUT);
    List<String> arguments = Service.arguments(setup, List.of("-Xmx512m"), "service.Shop");
    long seconds = setup.scaled(PHASE_SECONDS);
    try (Child shop = new Child(setup, folder, ProfiledRun.command(setup, profiler, arguments))) {
      Service service = Service.await(setup, shop);
      long warmUpRequests = service.flood(seconds);
      DunlinInfo warm = profiler == Profiler.DUNLIN ? new DunlinInfo(setup, output) : null;
      long warmUpBytes = Folders.size(output);
      long requests = service.flood(seconds);
      long growth = Folders.size(output) - warmUpBytes;
      double cost = warm == null ? Double.NaN : new DunlinInfo(setup, output).costSince(warm);
      return new Run(ProfiledRun.read(setup, profiler, folder, shop.finish()),
          warmUpRequests + requests, (double) requests / seconds, growth * 3600.0 / seconds, cost);
    }
  }
}
