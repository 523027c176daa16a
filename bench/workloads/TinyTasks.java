package workloads;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/** Each step starts 100 tasks, each on a virtual thread that yields once. */
public final class TinyTasks {
  private static final int TASKS_A_STEP = 100;
  private static final int AT_ONCE = 10_000; // or the time would be the collector's

  private TinyTasks() {}

  public static void main(String[] args) {
    Semaphore room = new Semaphore(AT_ONCE);
    try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
      Steps.repeat(args[0], () -> step(executor, room));
    }
  }

  private static void step(ExecutorService executor, Semaphore room) {
    for (int i = 0; i < TASKS_A_STEP; i++) {
      room.acquireUninterruptibly();
      executor.execute(() -> {
        Thread.yield();
        room.release();
      });
    }
  }
}
