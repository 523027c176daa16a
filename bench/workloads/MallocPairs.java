package workloads;

import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Prints the CPU nanoseconds of a malloc and its free, on one thread and on two at once. */
public final class MallocPairs {
  private static final int BATCHES = 5;

  private MallocPairs() {}

  private static native void replace(long count);

  @SuppressWarnings("restricted")
  public static void main(String[] args) throws InterruptedException {
    System.loadLibrary("malloc_pairs");
    long pairs = Long.parseLong(args[0]);
    System.out.println("ONE_THREAD " + medianNanos(pairs));
    Thread other = Thread.ofPlatform().start(() -> medianNanos(pairs));
    System.out.println("TWO_THREADS " + medianNanos(pairs));
    other.join();
    System.out.println("pairs " + 3 * BATCHES * pairs);
  }

  private static double medianNanos(long pairs) {
    double[] batches = IntStream.range(0, BATCHES).mapToDouble(i -> nanos(pairs)).toArray();
    Arrays.sort(batches);
    return batches[BATCHES / 2];
  }

  private static double nanos(long pairs) {
    long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    replace(pairs);
    return (double) (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / pairs;
  }
}
