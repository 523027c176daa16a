import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;

/** One method asks for collections and sleeps, while another thread waits in a call of its own. */
public final class Pauses {
  static final Bracket COLLECTS = Bracket.wall("collects");
  static final CountDownLatch WAITING = new CountDownLatch(1);
  static final CountDownLatch DONE = new CountDownLatch(1);
  static long slept;

  private Pauses() {}

  public static void main(String[] args) throws InterruptedException {
    Object[] chain = null;
    for (int i = 0; i < 400_000; i++) chain = new Object[] {chain};
    Work.escaped = chain;
    Thread bystander = Work.start("bystander", Pauses::waits);
    WAITING.await();
    long before = pausedMillisUntimed();
    long start = COLLECTS.now();
    caller();
    COLLECTS.outsideSince(start);
    Work.fact("paused", (pausedMillisUntimed() - before) * Work.MILLISECOND);
    DONE.countDown();
    bystander.join();
    calm();
    COLLECTS.print();
    Work.fact("slept", slept);
  }

  static void caller() throws InterruptedException {
    collects();
  }

  static void collects() throws InterruptedException {
    long start = COLLECTS.now();
    for (int i = 0; i < 4; i++) {
      System.gc();
      long sleepStart = System.nanoTime();
      Thread.sleep(10);
      slept += System.nanoTime() - sleepStart;
    }
    COLLECTS.insideSince(start);
  }

  static void waits() throws InterruptedException {
    WAITING.countDown();
    DONE.await();
  }

  static void calm() throws InterruptedException {
    Thread.sleep(10);
  }

  private static long pausedMillisUntimed() {
    long millis = 0;
    for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
      millis += bean.getCollectionTime();
    }
    return millis;
  }
}
