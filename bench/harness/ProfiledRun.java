package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * One run of a real program under a profiler.
 *
 * @param sampling for Dunlin and async-profiler, else null
 * @param own for Dunlin, else null
 */
record ProfiledRun(Child.Result process, double bytesPerHour, Sampling sampling, OwnReport own) {
  record Sampling(Series handlerSeconds, StackTally stacks) {}

  record OwnReport(double cost, String engine, String walker) {}

  static final List<Profiler> SAMPLERS = List.of(Profiler.DUNLIN, Profiler.ASYNC_PROFILER);

  private static final String HANDLER_TIMES = "handler-times";

  static List<String> command(Setup setup, Profiler profiler, List<String> arguments) {
    List<String> command = new ArrayList<>(List.of("env", "HANDLER_TIMES=" + HANDLER_TIMES,
        "LD_PRELOAD=" + setup.library("libhandler_timer.so")));
    command.addAll(profiler.java(setup, arguments));
    return command;
  }

  /** Reads what a process that ran command() left in its folder. */
  static ProfiledRun read(Setup setup, Profiler profiler, Path folder, Child.Result process)
      throws IOException, InterruptedException {
    Path output = folder.resolve(Profiler.OUTPUT);
    double bytesPerHour = Folders.size(output) * 3600.0 / process.seconds();
    Sampling sampling = null;
    OwnReport own = null;
    if (profiler == Profiler.DUNLIN) {
      Child.Result export = Child.run(setup, setup.program("dunlin"), "export", output.toString(),
          "--format", "collapsed", "--event", "cpu");
      sampling = sampling(folder, StackTally.ofCollapsed(export.output()));
      DunlinInfo info = new DunlinInfo(setup, output);
      own = new OwnReport(info.cost(), info.property("cpu.engine"), info.property("walker"));
    } else if (profiler == Profiler.ASYNC_PROFILER) {
      sampling = sampling(folder, StackTally.ofJfr(folder.resolve(Profiler.JFR_FILE)));
    }
    return new ProfiledRun(process, bytesPerHour, sampling, own);
  }

  private static Sampling sampling(Path folder, StackTally stacks) throws IOException {
    List<String> lines = Files.readAllLines(folder.resolve(HANDLER_TIMES));
    Series seconds = new Series(lines.stream().mapToDouble(ns -> Long.parseLong(ns) / 1e9));
    // Far fewer calls than samples would mean that the timer missed the real handler.
    if (stacks.sampled() == 0 || seconds.size() < stacks.sampled() / 2.0) {
      throw new IOException(
          folder + " has " + stacks.sampled() + " samples and " + seconds.size() + " timed calls");
    }
    return new Sampling(seconds, stacks);
  }
}
