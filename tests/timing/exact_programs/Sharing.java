import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Virtual threads share carriers: some compute between sleeps, and the others only sleep. */
public final class Sharing {
  static final AtomicLong SPUN = new AtomicLong();

  private Sharing() {}

  public static void main(String[] args) throws Exception {
    ExecutorService executor = Work.virtualThreads();
    for (int i = 0; i < 4; i++) {
      executor.submit(Sharing::spins);
      executor.submit(Sharing::sleeps);
      executor.submit(Sharing::spinsUntimed);
    }
    executor.shutdown();
    executor.awaitTermination(1, TimeUnit.HOURS);
    Work.fact("spun", SPUN.get());
  }

  static Void spins() throws InterruptedException {
    for (int i = 0; i < 5; i++) {
      SPUN.addAndGet(burnUntimed());
      Thread.sleep(1);
    }
    return null;
  }

  static Void sleeps() throws InterruptedException {
    for (int i = 0; i < 5; i++) Thread.sleep(20);
    return null;
  }

  static Void spinsUntimed() throws InterruptedException {
    for (int i = 0; i < 5; i++) {
      burnUntimed();
      Thread.sleep(1);
    }
    return null;
  }

  // A virtual thread keeps its carrier, and so the carrier's clock, until it blocks.
  static long burnUntimed() {
    long start = Natives.threadCpuNanos();
    while (Natives.threadCpuNanos() - start < 4 * Work.MILLISECOND) Work.sink = Work.spin(10_000);
    return Natives.threadCpuNanos() - start;
  }
}
