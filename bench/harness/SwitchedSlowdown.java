package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A workload's slowdown by `dunlin overhead`, which switches sampling on and off in one JVM.
 *
 * @param ownAccount the agent's share of the CPU time in those windows, by its own clocks
 */
record SwitchedSlowdown(Figure slowdown, Figure ownAccount) {
  private static final long SECONDS = 40;
  private static final long FEWEST_SECONDS = 8; // for a warm-up and some windows

  static SwitchedSlowdown measure(Setup setup, Workload workload)
      throws IOException, InterruptedException {
    long seconds = Math.max(FEWEST_SECONDS, setup.scaled(SECONDS));
    List<String> command = new ArrayList<>(List.of(setup.program("dunlin"), "overhead",
        "--progress", workload.progressMethod(), "--duration", seconds + "s", "--json"));
    for (String option : setup.options().agent().split(",")) {
      if (!option.isEmpty())
        command.add("--" + option);
    }
    command.add("--");
    command.addAll(Profiler.NONE.java(setup, workload.endlessArguments(setup)));
    Path folder = setup.newFolder("switched-" + workload);
    try (Child overhead = new Child(setup, folder, command)) {
      Child.Result result =
          workload == Workload.TOMCAT ? awaitUnderLoad(setup, overhead, seconds) : overhead.await();
      Json json = new Json("dunlin overhead", Files.readString(result.output()));
      return new SwitchedSlowdown(new Figure(json.number("slowdown_percent", "estimate") / 100,
                                      json.number("slowdown_percent", "low") / 100,
                                      json.number("slowdown_percent", "high") / 100, true),
          Figure.median(Series.of(json.number("agent", "cpu_percent") / 100)));
    }
  }

  private static Child.Result awaitUnderLoad(Setup setup, Child overhead, long seconds)
      throws IOException, InterruptedException {
    Child load = Service.at(setup, overhead.awaitErrorLine("\\d+")).startFlood(2 * seconds);
    try (load) {
      return overhead.await();
    }
  }
}
