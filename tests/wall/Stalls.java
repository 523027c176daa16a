import java.util.concurrent.ExecutorService;
import java.util.concurrent.locks.LockSupport;

/**
 * Stalls COUNT [virtual]: quick requests, among which COUNT stall in a sleep and as many in a burst
 * of work. Prints the time that went on each, and on the whole.
 */
public final class Stalls {
  private static int settlingMillis;
  private static long slept;
  private static long worked;

  private Stalls() {}

  public static void main(String[] args) throws Exception {
    int count = Integer.parseInt(args[0]);
    if (args.length > 1) {
      settlingMillis = 1000;
      ExecutorService executor = Work.virtualThreads();
      executor
          .submit(() -> {
            serve(count);
            return null;
          })
          .get();
    } else {
      Work.start("server", () -> serve(count)).join();
    }
  }

  private static void serve(int count) throws InterruptedException {
    long start = System.nanoTime();
    // The agent follows virtual threads from a little after their first span.
    handle(0);
    Thread.sleep(settlingMillis);
    for (int i = 0; i < 40 * count; i++) {
      handle(i % 40);
      rest();
    }
    Work.fact("slept", slept);
    Work.fact("worked", worked);
    Work.fact("served", System.nanoTime() - start);
  }

  private static void rest() {
    LockSupport.parkNanos(Work.MILLISECOND);
  }

  private static void handle(int turn) throws InterruptedException {
    long start = System.nanoTime();
    if (turn == 19) {
      sleep();
      slept += System.nanoTime() - start;
    } else if (turn == 39) {
      work(start + 60 * Work.MILLISECOND);
      worked += System.nanoTime() - start;
    }
  }

  private static void sleep() throws InterruptedException {
    Thread.sleep(60);
  }

  private static void work(long end) {
    while (System.nanoTime() < end) Work.sink = Work.spin(10_000);
  }
}
