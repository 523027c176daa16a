package known;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/** Benchmarks whose profiles are known. No method with "only" in its name is ever measured. */
@State(Scope.Thread)
public class Known {
  @State(Scope.Thread)
  public static class Text {
    @Param("plain") public String text;
  }

  static volatile Object kept;

  private long seed = 1;
  private boolean isWarmingUp;
  private int measured;

  @Setup(Level.Trial)
  public void onlyInTrialSetUp() {
    burn();
  }

  @Setup(Level.Iteration)
  public void onlyInIterationSetUp(IterationParams iteration) {
    isWarmingUp = iteration.getType() == IterationType.WARMUP;
    measured += isWarmingUp ? 0 : 1;
    burn();
  }

  @TearDown(Level.Iteration)
  public void onlyInIterationTearDown() {
    burn();
  }

  @TearDown(Level.Trial)
  public void onlyInTrialTearDown() {
    burn();
  }

  @Benchmark
  public long split() {
    if (isWarmingUp)
      onlyInWarmUp();
    return seed = light(heavy(seed));
  }

  @Benchmark
  public Object allocate() {
    return kept = new long[126];
  }

  @Benchmark
  public int withText(Text state) {
    return state.text.length();
  }

  @Benchmark
  public long failsInSecondIteration() {
    if (measured == 2)
      onlyWhenFailing();
    return seed = heavy(seed);
  }

  private void onlyInWarmUp() {
    seed = steps(seed, 10_000);
  }

  private void onlyWhenFailing() {
    burn();
    throw new IllegalStateException("as planned");
  }

  private void burn() {
    for (long end = System.nanoTime() + 10_000_000; System.nanoTime() < end;) {
      seed = steps(seed, 1000);
      kept = new byte[4096];
    }
  }

  private static long heavy(long x) {
    return steps(x, 30_000);
  }

  private static long light(long x) {
    return steps(x, 10_000);
  }

  // Each step waits for the one before, so all take the same time.
  private static long steps(long x, int count) {
    for (int i = 0; i < count; i++) x = (x ^ x >>> 31) * 0x9E3779B97F4A7C15L;
    return x;
  }
}
