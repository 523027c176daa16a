import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

/** "split MILLISECONDS": two deep roots share the CPU 75/25. "swarm COUNT": tiny tasks. */
public final class VirtualThreads {
  private static final int DEPTH = 40;

  private VirtualThreads() {}

  public static void main(String[] args) throws Exception {
    ExecutorService executor = Work.virtualThreads();
    int amount = Integer.parseInt(args[1]);
    if (args[0].equals("split")) {
      split(executor, amount / 16);
    } else {
      swarm(executor, amount);
    }
  }

  private static void split(ExecutorService executor, int rounds) throws Exception {
    Work.burn(30 * Work.MILLISECOND);
    List<Future<Long>> major = new ArrayList<>();
    List<Future<Long>> minor = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      major.add(executor.submit(() -> majorRoot(rounds)));
      minor.add(executor.submit(() -> minorRoot(rounds)));
    }
    Work.fact("major", major.get(0).get() + major.get(1).get());
    Work.fact("minor", minor.get(0).get() + minor.get(1).get());
  }

  private static long majorRoot(int rounds) throws InterruptedException {
    return descend(DEPTH, rounds, true);
  }

  private static long minorRoot(int rounds) throws InterruptedException {
    return descend(DEPTH, rounds, false);
  }

  private static long descend(int depth, int rounds, boolean major) throws InterruptedException {
    if (depth > 0)
      return descend(depth - 1, rounds, major);
    long used = 0;
    for (int i = 0; i < rounds; i++) {
      Thread.sleep(1);
      used += major ? majorWork() : minorWork();
    }
    return used;
  }

  private static long majorWork() {
    return burnOnCarrier(6 * Work.MILLISECOND);
  }

  private static long minorWork() {
    return burnOnCarrier(2 * Work.MILLISECOND);
  }

  // A virtual thread has no CPU clock, but it keeps its carrier until it blocks.
  private static long burnOnCarrier(long nanos) {
    long start = Natives.threadCpuNanos();
    while (Natives.threadCpuNanos() - start < nanos) Work.sink = Work.spin(50_000);
    return Natives.threadCpuNanos() - start;
  }

  static void swarm(ExecutorService executor, int tasks) throws InterruptedException {
    for (int started = 0; started < tasks; started += 1000) {
      CountDownLatch batch = new CountDownLatch(1000);
      for (int i = 0; i < 1000; i++) {
        executor.execute(() -> {
          Thread.yield();
          batch.countDown();
        });
      }
      batch.await();
    }
  }
}
