package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The service in bench/service, under all the load that wrk can give it on loopback. */
final class TomcatBenchmark {
  private static final int PHASE_SECONDS = 10; // of warm-up, and then of measurement

  /** The rates are those after warm-up; the requests are all. */
  private record Run(
      ProfiledRun profiled, long requests, double requestsPerSecond, double growthPerHour) {}

  private TomcatBenchmark() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    Table.title("Tomcat and H2 under load, JDK " + setup.options().jdk());
    Rounds<Profiler, Run> rounds =
        Rounds.interleave(setup.rounds(3), Profiler.ALL, profiler -> serve(setup, profiler));
    Comparison<Run> comparison = new Comparison<>(rounds, Run::profiled);
    comparison.print();
    Table.row("disk an hour, after warm-up, Dunlin",
        rounds.series(Profiler.DUNLIN, Run::growthPerHour), Unit.MEGABYTES, 20e6);
    comparison.printAgainstNone("process CPU a request", Unit.MICROSECONDS,
        run -> run.profiled().process().cpuSeconds() / run.requests());
    comparison.printAgainstNone("requests after warm-up", Unit.PER_SECOND, Run::requestsPerSecond);
  }

  private static Run serve(Setup setup, Profiler profiler)
      throws IOException, InterruptedException {
    Path folder = profiler.newFolder(setup, "tomcat");
    Path output = folder.resolve(Profiler.OUTPUT);
    Path service = setup.kit().resolve("service");
    List<String> arguments =
        List.of("-Xmx512m", "-cp", service + "/classes:" + service + "/*", "service.Shop");
    long seconds = setup.scaled(PHASE_SECONDS);
    try (Child shop = new Child(setup, folder, ProfiledRun.command(setup, profiler, arguments))) {
      String url = "http://127.0.0.1:" + shop.awaitLine("\\d+") + "/orders";
      long warmUpRequests = load(setup, url, seconds);
      long warmUpBytes = Folders.size(output);
      long requests = load(setup, url, seconds);
      long growth = Folders.size(output) - warmUpBytes;
      return new Run(ProfiledRun.read(setup, profiler, folder, shop.finish()),
          warmUpRequests + requests, (double) requests / seconds, growth * 3600.0 / seconds);
    }
  }

  /** Returns how many requests were answered. */
  private static long load(Setup setup, String url, long seconds)
      throws IOException, InterruptedException {
    String report = Files.readString(
        Child.run(setup, "wrk", "--threads=1", "--connections=16", "--duration=" + seconds, url)
            .output());
    Matcher requests = Pattern.compile("(\\d+) requests in").matcher(report);
    if (!requests.find() || report.contains("Non-2xx")) {
      throw new IOException("the service failed under load:\n" + report);
    }
    return Long.parseLong(requests.group(1));
  }
}
