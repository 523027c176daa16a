package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What a profiler adds to a program that needs little. */
final class FootprintBenchmarks {
  private FootprintBenchmarks() {}

  static Row startup(Setup setup) throws IOException, InterruptedException {
    return Row
        .added("Start-up and exit, empty program", Unit.MILLISECONDS,
            measure(setup, "startup", 20, setup.workload("Empty", 0)), Child.Result::seconds)
        .withTarget(Target.START_UP);
  }

  static Row memory(Setup setup) throws IOException, InterruptedException {
    // All of a fixed heap is resident in every run, so that the difference is the profiler's.
    List<String> arguments = new ArrayList<>(List.of("-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch"));
    arguments.addAll(setup.workload("WordCount", setup.scaled(1500)));
    return Row
        .added("Memory, small program", Unit.MEGABYTES, measure(setup, "memory", 3, arguments),
            Child.Result::peakBytes)
        .withTarget(Target.MEMORY);
  }

  private static Rounds<Profiler, Child.Result> measure(Setup setup, String name, int usualRounds,
      List<String> arguments) throws IOException, InterruptedException {
    return Rounds.interleave(setup.rounds(usualRounds), Profiler.ALL,
        each -> Child.run(setup, each.newFolder(setup, name), each.java(setup, arguments)));
  }
}
