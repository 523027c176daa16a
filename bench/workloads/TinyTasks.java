package workloads;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/** Runs the given number of tasks, each on a virtual thread that yields once. */
public final class TinyTasks {
  private static final int AT_ONCE = 10_000; // or the time would be the collector's

  private TinyTasks() {}

  public static void main(String[] args) throws InterruptedException {
    Semaphore room = new Semaphore(AT_ONCE);
    try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
      for (long left = Long.parseLong(args[0]); left > 0; left--) {
        room.acquire();
        executor.execute(() -> {
          Thread.yield();
          room.release();
        });
      }
    }
  }
}
