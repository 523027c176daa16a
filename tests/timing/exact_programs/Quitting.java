import java.util.concurrent.CountDownLatch;

/** Calls System.exit within timed calls, while other threads are in theirs. */
public final class Quitting {
  static final CountDownLatch BUSY = new CountDownLatch(2);
  static volatile long steps;

  private Quitting() {}

  public static void main(String[] args) throws InterruptedException {
    Runtime.getRuntime().addShutdownHook(Work.thread("hook", Quitting::cleansUp));
    Work.startForever("sleeper", Quitting::sleeps);
    Work.startForever("worker", Quitting::works);
    decides();
  }

  static void decides() throws InterruptedException {
    BUSY.await();
    quits();
  }

  static void quits() throws InterruptedException {
    sleepUntimed();
    System.exit(0);
  }

  private static void sleepUntimed() throws InterruptedException {
    long start = System.nanoTime();
    Thread.sleep(50);
    Work.fact("slept", System.nanoTime() - start);
  }

  static void cleansUp() {
    Work.fact("steps", steps);
  }

  static void sleeps() throws InterruptedException {
    BUSY.countDown();
    Thread.sleep(Long.MAX_VALUE);
  }

  static void works() {
    step();
    BUSY.countDown();
    while (true) step();
  }

  static void step() {
    steps++;
  }
}
