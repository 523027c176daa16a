import java.util.Arrays;
import java.util.Random;

/** Calls a method whose time has a long tail, and prints its percentiles by nearest rank. */
public final class Latencies {
  private static final int CALLS = 1200;

  private Latencies() {}

  public static void main(String[] args) {
    long[] inside = new long[CALLS];
    long[] outside = new long[CALLS];
    Random random = new Random(1);
    for (int i = 0; i < CALLS; i++) {
      long nanos = (long) (400_000 / Math.pow(1 - random.nextDouble(), 0.4));
      long start = System.nanoTime();
      inside[i] = serve(nanos);
      outside[i] = System.nanoTime() - start;
    }
    printUntimed(".inside", inside);
    printUntimed(".outside", outside);
  }

  static long serve(long nanos) {
    long start = System.nanoTime();
    waitUntimed(start + nanos / 2);
    lookUp(start + nanos);
    return System.nanoTime() - start;
  }

  static void lookUp(long end) {
    waitUntimed(end);
  }

  private static void waitUntimed(long end) {
    while (System.nanoTime() < end) Work.sink++;
  }

  private static void printUntimed(String side, long[] nanos) {
    Arrays.sort(nanos);
    Work.fact("min_ns" + side, nanos[0]);
    Work.fact("p50_ns" + side, nanos[(CALLS * 500 - 1) / 1000]);
    Work.fact("p99_ns" + side, nanos[(CALLS * 990 - 1) / 1000]);
    Work.fact("p999_ns" + side, nanos[(CALLS * 999 - 1) / 1000]);
    Work.fact("max_ns" + side, nanos[CALLS - 1]);
  }
}
