package workloads;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;

/**
 * For the given milliseconds, one thread computes in three methods and another allocates in three,
 * each about 6 to 3 to 1. Prints "METHOD AMOUNT", in nanoseconds by the thread's CPU clock or in
 * bytes by its counter.
 */
public final class KnownSplit {
  private record Part(String method, int share, IntConsumer work) {}

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final int ROUNDS_A_UNIT = 50_000;
  private static final int BYTES_A_UNIT = 64 << 10;
  private static final int HEADER_BYTES = 16;
  private static final long PAUSE_NANOS = 2_000_000; // for a busy service's rate of allocation
  private static volatile long sum;
  private static volatile byte[] latest;

  private KnownSplit() {}

  public static void main(String[] args) throws InterruptedException {
    long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000;
    Thread allocator = Thread.ofPlatform().start(
        ()
            -> takeTurns(end, PAUSE_NANOS, THREADS::getCurrentThreadAllocatedBytes,
                new Part("allocateSmall", 6, KnownSplit::allocateSmall),
                new Part("allocateMedium", 3, KnownSplit::allocateMedium),
                new Part("allocateLarge", 1, KnownSplit::allocateLarge)));
    takeTurns(end, 0, THREADS::getCurrentThreadCpuTime,
        new Part("computeMost", 6, KnownSplit::computeMost),
        new Part("computeSome", 3, KnownSplit::computeSome),
        new Part("computeLeast", 1, KnownSplit::computeLeast));
    allocator.join();
  }

  // Turns of random lengths, so that no sampler keeps in step with them.
  private static void takeTurns(long end, long pauseNanos, LongSupplier meter, Part... parts) {
    SplittableRandom random = new SplittableRandom(1);
    Map<String, Long> amounts = new TreeMap<>();
    while (System.nanoTime() < end) {
      for (Part part : parts) {
        int units = part.share() * random.nextInt(1, 4);
        long before = meter.getAsLong();
        part.work().accept(units);
        amounts.merge(part.method(), meter.getAsLong() - before, Long::sum);
      }
      LockSupport.parkNanos(pauseNanos);
    }
    amounts.forEach((method, amount) -> System.out.println(method + " " + amount));
  }

  private static void computeMost(int units) {
    long x = sum;
    for (int i = units * ROUNDS_A_UNIT; i > 0; i--) x = x * 31 + (x >>> 7) + i;
    sum = x;
  }

  private static void computeSome(int units) {
    long x = sum;
    for (int i = units * ROUNDS_A_UNIT; i > 0; i--) x = x * 33 + (x >>> 9) + i;
    sum = x;
  }

  private static void computeLeast(int units) {
    long x = sum;
    for (int i = units * ROUNDS_A_UNIT; i > 0; i--) x = x * 63 + (x >>> 11) + i;
    sum = x;
  }

  private static void allocateSmall(int units) {
    for (int i = units * BYTES_A_UNIT / 32; i > 0; i--) latest = new byte[32 - HEADER_BYTES];
  }

  private static void allocateMedium(int units) {
    for (int i = units * BYTES_A_UNIT / 1024; i > 0; i--) latest = new byte[1024 - HEADER_BYTES];
  }

  private static void allocateLarge(int units) {
    for (int i = units; i > 0; i--) latest = new byte[BYTES_A_UNIT - HEADER_BYTES];
  }
}
