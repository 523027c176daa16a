package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** What watching its requests costs the service in bench/service: in CPU time, and in latency. */
final class LatencyBenchmarks {
  private static final String REQUEST_METHOD = "service.OrderServlet.doGet";
  private static final String SPAN = "span=" + REQUEST_METHOD;
  private static final int WARM_UP_SECONDS = 10, MEASURED_SECONDS = 10;
  private static final double SHARE_OF_CAPACITY = 0.4;
  private static final double BEHIND_SECONDS = 0.1; // a median that only a growing queue explains
  private static final double COST_TARGET = 0.01;

  private enum Setting { NO_PROFILER, DEFAULTS, LATENCY }

  private record Part(String label, String counter) {}

  private static final List<Part> PARTS = List.of(new Part("CPU samples", "cost.handler_ns"),
      new Part("allocations", "cost.callback_ns"), new Part("wall time", "cost.wall_ns"),
      new Part("locks", "cost.lock_ns"), new Part("spans", "cost.span_ns"),
      new Part("the background thread", "cost.thread_ns"));

  /**
   * After warm-up. `whole` and `parts` are Dunlin's own account, as shares of the program's CPU.
   */
  private record Cost(double cpuARequest, double bytesAMinute, double whole, List<Double> parts) {}

  private LatencyBenchmarks() {}

  static void cost(Setup setup) throws IOException, InterruptedException {
    Table.title("preset=latency and a span on Tomcat under load, after warm-up, JDK "
        + setup.options().jdk());
    Rounds<Setting, Cost> rounds = Rounds.interleave(
        setup.rounds(5), List.of(Setting.values()), setting -> measureCost(setup, setting));
    Table.row(
        "whole cost, the defaults", rounds.series(Setting.DEFAULTS, Cost::whole), Unit.PERCENT);
    Table.row("whole cost, preset=latency and span", rounds.series(Setting.LATENCY, Cost::whole),
        Unit.PERCENT, COST_TARGET);
    for (Part part : PARTS) {
      Table.row("  " + part.label(),
          rounds.series(Setting.LATENCY, cost -> cost.parts().get(PARTS.indexOf(part))),
          Unit.FINE_PERCENT);
    }
    Table.row("CPU a request, no profiler", rounds.series(Setting.NO_PROFILER, Cost::cpuARequest),
        Unit.MICROSECONDS);
    for (Setting setting : List.of(Setting.DEFAULTS, Setting.LATENCY)) {
      String label = setting == Setting.DEFAULTS ? "the defaults" : "preset=latency and span";
      Table.row("CPU a request, " + label + " / none",
          rounds.ratio(setting, Setting.NO_PROFILER, Cost::cpuARequest), Unit.RATIO);
      Table.row(
          "disk a minute, " + label, rounds.series(setting, Cost::bytesAMinute), Unit.MEGABYTES);
    }
    Table.row("disk an hour, the defaults",
        rounds.series(Setting.DEFAULTS, cost -> cost.bytesAMinute() * 60), Unit.MEGABYTES, 20e6);
  }

  private static Cost measureCost(Setup setup, Setting setting)
      throws IOException, InterruptedException {
    Profiler profiler = setting == Setting.NO_PROFILER ? Profiler.NONE : Profiler.DUNLIN;
    String[] options =
        setting == Setting.LATENCY ? new String[] {"preset=latency", SPAN} : new String[0];
    Path folder = profiler.newFolder(setup, "latency-cost");
    Path output = folder.resolve(Profiler.OUTPUT);
    try (Child shop = new Child(setup, folder, command(setup, profiler, options))) {
      Service service = Service.await(setup, shop);
      long warmUpRequests = service.flood(setup.scaled(WARM_UP_SECONDS));
      DunlinInfo warm = profiler == Profiler.DUNLIN ? new DunlinInfo(setup, output) : null;
      double cpu = -shop.live().cpuSeconds();
      long bytes = -Folders.size(output), seconds = setup.scaled(MEASURED_SECONDS);
      long requests = service.flood(seconds);
      cpu += shop.live().cpuSeconds();
      bytes += Folders.size(output);
      DunlinInfo info = warm == null ? null : new DunlinInfo(setup, output);
      shop.finish();
      List<Double> parts = new ArrayList<>();
      if (setting == Setting.LATENCY) {
        checkSpans(setup, folder, warmUpRequests + requests);
        for (Part part : PARTS)
          parts.add(
              info.growth(warm, part.counter()) / info.growth(warm, "cost", "program_cpu_ns"));
      }
      return new Cost(cpu / requests, bytes * 60.0 / seconds,
          info == null ? Double.NaN : info.costSince(warm), parts);
    }
  }

  static void tail(Setup setup) throws IOException, InterruptedException {
    int rate = chooseRate(setup);
    Table.title("Tomcat's latency at " + rate
        + " requests a second, open loop; Dunlin has a span, JDK " + setup.options().jdk());
    Table.note("In square brackets: the 95% interval of the mean difference within a round.");
    Rounds<Profiler, Series> rounds = Rounds.interleave(
        setup.rounds(9), Profiler.ALL, profiler -> measureTail(setup, profiler, rate));
    Table.row("p50, no profiler", rounds.series(Profiler.NONE, Series::median), Unit.MILLISECONDS);
    for (Profiler profiler : Profiler.ALL) {
      if (rounds.series(profiler, Series::median).percentile(100) > BEHIND_SECONDS)
        Table.note("With " + profiler + ", the service fell behind in at least one round.");
    }
    printAdded(rounds, "p99", latencies -> latencies.perMille(990));
    printAdded(rounds, "p99.9", latencies -> latencies.perMille(999));
  }

  /** One rate for all rounds, from what the service can do with no profiler once warmed up. */
  private static int chooseRate(Setup setup) throws IOException, InterruptedException {
    Path folder = Profiler.NONE.newFolder(setup, "latency-rate");
    try (Child shop = new Child(setup, folder, command(setup, Profiler.NONE))) {
      Service service = Service.await(setup, shop);
      service.flood(setup.scaled(WARM_UP_SECONDS));
      long capacity = service.flood(2) / 2;
      shop.finish();
      return (int) Math.ceil(capacity * SHARE_OF_CAPACITY);
    }
  }

  private static void printAdded(
      Rounds<Profiler, Series> rounds, String name, ToDoubleFunction<Series> figure) {
    Series none = rounds.series(Profiler.NONE, figure);
    Table.row(name + ", no profiler", none, Unit.MILLISECONDS);
    for (Profiler profiler : Profiler.REAL) {
      Interval added = Interval.of(rounds.series(profiler, figure).minus(none));
      added.print(name + " added by " + profiler, Unit.MILLISECONDS,
          added.excludesZero() ? "" : "within the noise");
    }
    for (Profiler peer : List.of(Profiler.ASYNC_PROFILER, Profiler.JFR)) {
      Interval more =
          Interval.of(rounds.series(Profiler.DUNLIN, figure).minus(rounds.series(peer, figure)));
      String verdict = more.mean() <= 0 ? "met" : "MISSED";
      more.print(name + ", Dunlin less " + peer, Unit.MILLISECONDS,
          "target 0 ms: " + (more.excludesZero() ? verdict : "the noise cannot separate them"));
    }
  }

  private static Series measureTail(Setup setup, Profiler profiler, int rate)
      throws IOException, InterruptedException {
    Path folder = profiler.newFolder(setup, "latency-tail");
    try (Child shop = new Child(setup, folder, command(setup, profiler, SPAN))) {
      Service service = Service.await(setup, shop);
      long warmUpRequests = service.flood(setup.scaled(WARM_UP_SECONDS));
      long seconds = setup.scaled(MEASURED_SECONDS);
      Series latencies = OpenLoop.run(service.url(), rate, seconds);
      shop.finish();
      if (profiler == Profiler.DUNLIN)
        checkSpans(setup, folder, warmUpRequests + OpenLoop.count(rate, seconds));
      return latencies;
    }
  }

  private static List<String> command(Setup setup, Profiler profiler, String... dunlinOptions) {
    List<String> arguments = Service.arguments(setup, List.of("-Xmx512m"), "service.Shop");
    if (profiler != Profiler.DUNLIN)
      return profiler.java(setup, arguments);
    return Profiler.java(
        setup.jdk(), List.of(Profiler.dunlinFlag(setup, dunlinOptions)), arguments);
  }

  // wrk leaves out the requests that were under way when it stopped.
  private static void checkSpans(Setup setup, Path folder, long answered)
      throws IOException, InterruptedException {
    double spans =
        Facts.exported(setup, folder, "--event", "span", "--value", "count").get(REQUEST_METHOD);
    if (spans < answered || spans > answered + 100)
      throw new IOException(folder + " has " + spans + " spans for " + answered + " requests");
  }
}
