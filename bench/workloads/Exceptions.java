package workloads;

import java.util.function.Supplier;

/** Creates, throws and catches the given number of exceptions of each kind, after warming up. */
@SuppressWarnings("serial")
public final class Exceptions {
  private static final int DEPTH = 20;
  private static final int BATCHES = 10;

  private static volatile Object escaped;
  private static long created;

  private static final class Traced extends RuntimeException {}

  private static final class Stackless extends RuntimeException {
    Stackless() {
      super(null, null, false, false);
    }
  }

  private Exceptions() {}

  public static void main(String[] args) {
    long count = Math.max(1, Long.parseLong(args[0]) / BATCHES);
    System.out.println("TRACED " + bestNanos(Traced::new, count));
    System.out.println("STACKLESS " + bestNanos(Stackless::new, count));
    System.out.println("created " + created);
  }

  private static double bestNanos(Supplier<RuntimeException> maker, long count) {
    long best = Long.MAX_VALUE;
    for (int batch = 0; batch < 2 * BATCHES; batch++) {
      long took = timeAtDepth(DEPTH, maker, count);
      if (batch >= BATCHES)
        best = Math.min(best, took);
    }
    return (double) best / count;
  }

  private static long timeAtDepth(int depth, Supplier<RuntimeException> maker, long count) {
    if (depth > 0)
      return timeAtDepth(depth - 1, maker, count);
    long start = System.nanoTime();
    for (long i = 0; i < count; i++) {
      try {
        fail(maker);
      } catch (RuntimeException e) {
        escaped = e;
      }
    }
    created += count;
    return System.nanoTime() - start;
  }

  private static void fail(Supplier<RuntimeException> maker) {
    throw maker.get();
  }
}
