package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What the Java API's calls cost and allocate, without the agent and with it. */
final class ApiBenchmark {
  private static final List<Profiler> PROFILERS = List.of(Profiler.NONE, Profiler.DUNLIN);
  private static final List<String> CALLS = List.of("span", "span whose name is no constant",
      "span with a trace id and a label", "detached span, entered once", "count");

  private ApiBenchmark() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    Rounds<Profiler, Facts> rounds =
        Rounds.interleave(setup.rounds(7), PROFILERS, profiler -> measure(setup, profiler));
    for (Profiler profiler : PROFILERS) {
      Table.title("The Java API with " + profiler + ", JDK " + setup.options().jdk());
      for (String call : CALLS) {
        Table.row(call, rounds.series(profiler, run -> run.numbers().get(call + " ns") / 1e9),
            Unit.NANOSECONDS);
        Table.row("  bytes allocated",
            rounds.series(profiler, run -> run.numbers().get(call + " bytes")), Unit.COUNT);
      }
    }
  }

  private static Facts measure(Setup setup, Profiler profiler)
      throws IOException, InterruptedException {
    Path folder = profiler.newFolder(setup, "api");
    List<String> arguments =
        List.of("-cp", setup.library("workloads.jar") + ":" + setup.library("dunlin-api.jar"),
            "workloads.ApiCalls", Long.toString(setup.scaled(3_000_000)));
    Facts facts = Facts.read(Child.run(setup, folder, profiler.java(setup, arguments)).output());
    if (profiler == Profiler.DUNLIN
        && Facts.exported(setup, folder, "--event", "span", "--value", "count").get("span")
            != facts.get("spans"))
      throw new IOException("the spans are miscounted in " + folder);
    return facts;
  }
}
