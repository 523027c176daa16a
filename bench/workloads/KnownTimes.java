package workloads;

import java.util.function.LongUnaryOperator;

/**
 * Runs timed methods of known lengths in turn with their twins, which have no probes, for about the
 * given milliseconds each. A case runs on a thread of its name, and prints "NAME NANOS": what its
 * twin took for the method's own work in one call.
 */
public final class KnownTimes {
  static final class Timed {
    private Timed() {}

    static long leaf(long x, int steps) {
      return work(x, steps);
    }

    static long caller(long x, int calls, int stepsBetween) {
      for (int i = 0; i < calls; i++) x = brief(work(x, stepsBetween));
      return x;
    }

    static long brief(long x) {
      return step(x);
    }
  }

  private static final int[] MICROSECONDS = {1, 3, 10, 100};
  private static final int CALLEES_A_MICROSECOND = 5;
  private static final int BATCH_MICROSECONDS = 500;
  private static final long WARM_UP_NANOS = 100_000_000;
  private static volatile long sink;

  private KnownTimes() {}

  public static void main(String[] args) throws InterruptedException {
    int stepsAMicrosecond = measureSteps();
    runCases("warm-up-", stepsAMicrosecond, WARM_UP_NANOS);
    runCases("", stepsAMicrosecond, Long.parseLong(args[0]) * 1_000_000);
  }

  private static int measureSteps() {
    int steps = 100_000;
    long fastest = Long.MAX_VALUE;
    for (int i = 0; i < 500; i++) fastest = Math.min(fastest, batch(x -> work(x, steps), 1));
    return (int) (steps * 1000L / fastest);
  }

  private static void runCases(String prefix, int stepsAMicrosecond, long nanos)
      throws InterruptedException {
    int between = stepsAMicrosecond / CALLEES_A_MICROSECOND;
    for (int micros : MICROSECONDS) {
      int steps = micros * stepsAMicrosecond;
      int callees = micros * CALLEES_A_MICROSECOND;
      int calls = BATCH_MICROSECONDS / micros;
      runCase(prefix + "leaf-" + micros, nanos, calls, 1,
          x -> Timed.leaf(x, steps), x -> work(x, steps));
      runCase(prefix + "caller-" + micros, nanos, calls, between / (between + 1.0),
          x -> Timed.caller(x, callees, between), x -> twinCaller(x, callees, between));
    }
  }

  private static void runCase(String name, long nanos, int calls, double ownShare,
      LongUnaryOperator timed, LongUnaryOperator twin) throws InterruptedException {
    Runnable turns = () -> {
      long twinNanos = 0;
      long twinCalls = 0;
      for (long end = System.nanoTime() + nanos; twinCalls == 0 || System.nanoTime() < end;) {
        batch(timed, calls);
        twinNanos += batch(twin, calls);
        twinCalls += calls;
      }
      System.out.println(name + " " + ownShare * twinNanos / twinCalls);
      System.out.println(name + ".calls " + twinCalls);
    };
    Thread.ofPlatform().name(name).start(turns).join();
  }

  private static long batch(LongUnaryOperator method, int calls) {
    long start = System.nanoTime();
    long x = start;
    for (int i = 0; i < calls; i++) x = method.applyAsLong(x);
    sink = x;
    return System.nanoTime() - start;
  }

  private static long twinCaller(long x, int calls, int stepsBetween) {
    for (int i = 0; i < calls; i++) x = step(work(x, stepsBetween));
    return x;
  }

  // Each step waits for the one before, so all take the same time, however they are compiled.
  static long work(long x, int steps) {
    for (int i = 0; i < steps; i++) x = step(x);
    return x;
  }

  static long step(long x) {
    return (x ^ x >>> 7) * 0x9E3779B97F4A7C15L;
  }
}
