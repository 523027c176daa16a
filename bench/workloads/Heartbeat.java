package workloads;

import java.util.concurrent.locks.LockSupport;

/**
 * Runs the given main class beside a thread that wakes five times a millisecond. Twenty times a
 * second it prints "pause FROM_MILLIS TO_MILLIS NANOS": the longest time between two wakings.
 */
public final class Heartbeat {
  private static final long BEAT_NANOS = 200_000;
  private static final long REPORT_MILLIS = 50;

  private Heartbeat() {}

  public static void main(String[] args) throws ReflectiveOperationException {
    Thread.ofPlatform().daemon().start(Heartbeat::beat);
    Class.forName(args[0]).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
  }

  private static void beat() {
    long previous = System.nanoTime();
    long from = System.currentTimeMillis();
    long longest = 0;
    while (true) {
      LockSupport.parkNanos(BEAT_NANOS);
      long now = System.nanoTime();
      longest = Math.max(longest, now - previous);
      previous = now;
      long to = System.currentTimeMillis();
      if (to - from >= REPORT_MILLIS) {
        System.out.println("pause " + from + " " + to + " " + longest);
        from = to;
        longest = 0;
      }
    }
  }
}
