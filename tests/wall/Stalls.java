import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Stalls COUNT [virtual]: quick requests, among which COUNT stall in a sleep and as many in a burst
 * of work. Prints the time that went on each, and on the whole.
 */
public final class Stalls {
  private static final AtomicInteger WAITING = new AtomicInteger();
  private static long slept;
  private static long worked;

  private Stalls() {}

  public static void main(String[] args) throws Exception {
    int count = Integer.parseInt(args[0]);
    if (args.length > 1) {
      serveOnVirtualThread(count);
    } else {
      Work.start("server", () -> serve(count)).join();
    }
  }

  private static void serveOnVirtualThread(int count) throws Exception {
    // The agent follows virtual threads from a little after their first span, and can read their
    // whole stacks from a little after the first that it takes.
    for (int i = 0; i < 20; i++) submit(Stalls::waitInSleep).get();
    submit(() -> serve(count)).get();
    submit(Stalls::waitInSocket).get();
    Lock lock = new ReentrantLock();
    Future<?> inMonitor;
    lock.lock();
    Future<?> inLock = submit(() -> waitInLock(lock));
    while (WAITING.get() < 1) Thread.sleep(10);
    synchronized (Stalls.class) {
      inMonitor = submit(Stalls::waitInMonitor);
      while (WAITING.get() < 2) Thread.sleep(10);
      Thread.sleep(700);
    }
    lock.unlock();
    inLock.get();
    inMonitor.get();
  }

  private static Future<?> submit(Work.Task task) throws Exception {
    ExecutorService executor = Work.virtualThreads();
    return executor.submit(() -> {
      task.run();
      return null;
    });
  }

  private static void waitInSleep() throws InterruptedException {
    Thread.sleep(70);
  }

  private static void waitInSocket() throws IOException {
    try (ServerSocket lonely = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      lonely.setSoTimeout(500);
      lonely.accept().close();
    } catch (SocketTimeoutException expected) {
      Work.escaped = expected;
    }
  }

  private static void waitInLock(Lock lock) {
    WAITING.incrementAndGet();
    lock.lock();
  }

  private static void waitInMonitor() {
    WAITING.incrementAndGet();
    synchronized (Stalls.class) {
      Work.sink++;
    }
  }

  private static void serve(int count) throws InterruptedException {
    long start = System.nanoTime();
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
