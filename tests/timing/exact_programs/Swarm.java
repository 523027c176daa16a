import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * "THREADS DEPTH": the virtual threads all wait at once, DEPTH calls below one of two roots, and
 * then go on. Some count whether they woke on another carrier.
 */
public final class Swarm {
  static final RuntimeException FAILURE = new IllegalStateException();
  static final CountDownLatch GO = new CountDownLatch(1);
  static final AtomicLong MOVED = new AtomicLong();
  static final Bracket WAITS = Bracket.wall("waits");
  static CountDownLatch arrived;
  static int depth;

  private Swarm() {}

  public static void main(String[] args) throws Exception {
    int count = Integer.parseInt(args[0]);
    depth = Integer.parseInt(args[1]);
    arrived = new CountDownLatch(count);
    ExecutorService executor = Work.virtualThreads();
    for (int i = 0; i < count; i++) executor.execute(i % 4 == 0 ? Swarm::fails : Swarm::succeeds);
    arrived.await();
    GO.countDown();
    executor.shutdown();
    executor.awaitTermination(1, TimeUnit.HOURS);
    Work.fact("moved", MOVED.get());
    WAITS.print();
  }

  static void succeeds() {
    descends(depth, false);
    later();
  }

  static void fails() {
    try {
      descends(depth, true);
    } catch (IllegalStateException expected) {
      later();
    }
  }

  static void descends(int left, boolean fails) {
    if (left > 1) {
      descends(left - 1, fails);
      return;
    }
    String carrier = arrived.getCount() % 64 == 0 ? carrierUntimed() : null;
    long start = WAITS.now();
    waits();
    WAITS.outsideSince(start);
    if (carrier != null && !carrier.equals(carrierUntimed()))
      MOVED.incrementAndGet();
    if (fails)
      throw FAILURE;
  }

  static void waits() {
    long start = WAITS.now();
    arrived.countDown();
    try {
      GO.await();
    } catch (InterruptedException never) {
      throw new AssertionError(never);
    }
    WAITS.insideSince(start);
    woke();
  }

  static String carrierUntimed() {
    String description = Thread.currentThread().toString();
    return description.substring(description.indexOf('@'));
  }

  static void woke() {}

  static void later() {}
}
