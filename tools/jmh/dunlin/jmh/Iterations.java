package dunlin.jmh;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.IterationType;

/**
 * In the JVM that runs a benchmark: notes when it was measured. Without forks this also attaches
 * the agent and collects the recording.
 */
final class Iterations {
  private final Settings settings;
  private final Installation installation;
  private Scratch scratch; // null until the first iteration
  private Flusher flusher;
  private Window window;
  private int measured;

  Iterations(Settings settings, Installation installation) {
    this.settings = settings;
    this.installation = installation;
  }

  // Warm-up iterations get a window too, so that the first measured one runs no new code.
  void begin(BenchmarkParams benchmark) {
    if (onlyWarmsUp(benchmark))
      return;
    try {
      if (scratch == null)
        start(benchmark);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    window = new Window(flusher);
    Workers.narrow(window);
    window.open();
  }

  List<Summary> end(BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
    if (onlyWarmsUp(benchmark))
      return Collections.emptyList();
    Workers.narrow(null);
    window.close();
    boolean hasFailed = result.getRawPrimaryResults().size() < benchmark.getThreads();
    try {
      if (iteration.getType() == IterationType.MEASUREMENT && !hasFailed) {
        measured++;
        scratch.addRange(window.range());
        if (!window.isNarrowed)
          scratch.markCoarse();
      }
      if (hasFailed || measured == benchmark.getMeasurement().getCount())
        return finish(benchmark);
      return Collections.emptyList();
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  // As the other benchmarks do in a bulk warm-up.
  private static boolean onlyWarmsUp(BenchmarkParams benchmark) {
    return benchmark.getMeasurement().getCount() == 0;
  }

  private void start(BenchmarkParams benchmark) throws IOException {
    scratch = Scratch.isInFork() ? Scratch.ofThisFork() : Scratch.create();
    if (!Scratch.isInFork() || Integer.getInteger(Forks.TAKE_OVER) != null)
      attach(settings.forAgent(
          benchmark, Integer.getInteger(Forks.TAKE_OVER, 0), scratch.recording()));
    flusher = Flusher.isNeededFor(settings) ? new Flusher(installation, pid()) : null;
  }

  private void attach(List<String> options) throws IOException {
    List<String> arguments = new ArrayList<>(Arrays.asList("attach", pid()));
    for (String option : options)
      arguments.add("--" + option + (option.contains("=") ? "" : "=on"));
    installation.run(arguments).orThrow();
  }

  private List<Summary> finish(BenchmarkParams benchmark) throws IOException {
    if (flusher != null)
      flusher.close();
    if (Scratch.isInFork())
      return Collections.emptyList();
    try (Scratch ended = scratch) {
      installation.run("stop", pid()).orThrow();
      if (measured == 0)
        return Collections.emptyList();
      return Collections.singletonList(new Recording(settings, installation).add(benchmark, ended));
    }
  }

  private static String pid() throws IOException {
    return Paths.get("/proc/self").toRealPath().getFileName().toString();
  }
}
