package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * One run of a workload.
 *
 * @param profile null with no profiler
 */
record ProfiledRun(Child.Result process, Pace pace, Profile profile) {
  /** The seconds that the work took, and the 99th percentile of its steps or requests. */
  record Pace(double seconds, double p99) {}

  /**
   * @param handlerSeconds null for JFR, which samples from a thread of its own
   * @param own null but for Dunlin
   */
  record Profile(double bytes, StackTally stacks, double allocationSamples, double lost,
      Series handlerSeconds, DunlinInfo own) {}

  private static final String HANDLER_TIMES = "handler-times";

  static List<String> command(Setup setup, Profiler profiler, List<String> arguments) {
    List<String> command = new ArrayList<>(List.of("env", "HANDLER_TIMES=" + HANDLER_TIMES,
        "LD_PRELOAD=" + setup.library("libhandler_timer.so")));
    command.addAll(profiler.java(setup, arguments));
    return command;
  }

  /** Reads what a process that ran command() left in its folder. */
  static ProfiledRun read(Setup setup, Profiler profiler, Path folder, Child.Result process,
      Pace pace) throws IOException, InterruptedException {
    if (profiler == Profiler.NONE)
      return new ProfiledRun(process, pace, null);
    Path output = folder.resolve(Profiler.OUTPUT);
    Samples samples = Samples.read(setup, profiler, folder);
    StackTally stacks = new StackTally(samples);
    return new ProfiledRun(process, pace,
        new Profile(Folders.size(output), stacks, samples.allocationSamples(), samples.lost(),
            profiler == Profiler.JFR ? null : handlerSeconds(folder, stacks),
            profiler == Profiler.DUNLIN ? new DunlinInfo(setup, output) : null));
  }

  /** The share of the process's CPU time that no sample stands for. */
  double unsampledShare() {
    return 1 - profile.stacks().sampled() * Samples.CPU_INTERVAL_SECONDS / process.cpuSeconds();
  }

  private static Series handlerSeconds(Path folder, StackTally stacks) throws IOException {
    List<String> lines = Files.readAllLines(folder.resolve(HANDLER_TIMES));
    Series seconds = new Series(lines.stream().mapToDouble(ns -> Long.parseLong(ns) / 1e9));
    // Far fewer calls than samples would mean that the timer missed the real handler.
    if (stacks.sampled() == 0 || seconds.size() < stacks.sampled() / 2.0) {
      throw new IOException(
          folder + " has " + stacks.sampled() + " samples and " + seconds.size() + " timed calls");
    }
    return seconds;
  }
}
