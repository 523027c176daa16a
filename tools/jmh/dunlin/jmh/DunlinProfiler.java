package dunlin.jmh;

import java.io.File;
import java.util.Collection;
import java.util.Collections;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.ExternalProfiler;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.profile.ProfilerException;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;

/**
 * Records the measured iterations of each benchmark with Dunlin, and prints the hot methods.
 *
 * <p>The agent records all along, so that nothing is switched or recompiled when measuring begins,
 * and the measured times are cut out afterwards. JMH makes an instance for each benchmark in its
 * own JVM, which gets the calls about trials ({@link Forks}), and one in the JVM that runs the
 * benchmark, which gets those about iterations ({@link Iterations}).
 */
public class DunlinProfiler implements ExternalProfiler, InternalProfiler {
  private final Forks forks;
  private final Iterations iterations;

  /** Only to be listed: JMH's service discovery calls this whichever profiler is asked for. */
  public DunlinProfiler() {
    forks = null;
    iterations = null;
  }

  /** Takes what follows the colon in {@code -prof dunlin:dir=out;cpu=1ms}. */
  public DunlinProfiler(String options) throws ProfilerException {
    Settings settings = new Settings(options);
    Installation installation = Installation.find(settings.home);
    if (!Scratch.isInFork()) {
      Preflight.check(settings, installation);
      Workers.offerInThisJvm();
    }
    forks = new Forks(settings, installation);
    iterations = new Iterations(settings, installation);
  }

  @Override
  public String getDescription() {
    return "Dunlin: hot methods and a recording of the measured iterations (-prof dunlin)";
  }

  @Override
  public Collection<String> addJVMInvokeOptions(BenchmarkParams benchmark) {
    return Collections.emptyList();
  }

  @Override
  public Collection<String> addJVMOptions(BenchmarkParams benchmark) {
    return forks.prepare(benchmark);
  }

  @Override
  public void beforeTrial(BenchmarkParams benchmark) {}

  @Override
  public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
    iterations.begin(benchmark);
  }

  @Override
  public Collection<? extends Result<?>> afterIteration(
      BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
    return iterations.end(benchmark, iteration, result);
  }

  @Override
  public Collection<? extends Result<?>> afterTrial(
      BenchmarkResult result, long pid, File out, File err) {
    return forks.collect(result.getParams());
  }

  @Override
  public boolean allowPrintOut() {
    return true;
  }

  @Override
  public boolean allowPrintErr() {
    return true;
  }
}
