import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Obeys lines of input, "ACTION AMOUNT TAG", and answers each with "TAG" and what it measured. */
public final class Requests {
  private static final com.sun.management.ThreadMXBean THREADS =
      (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final RuntimeException FAILURE = new IllegalStateException();
  private static final CountDownLatch HANGING = new CountDownLatch(1);
  private static final CountDownLatch LINGERING = new CountDownLatch(1);
  private static final CountDownLatch MAY_FINISH = new CountDownLatch(1);
  private static Future<?> lingerer;
  private static volatile long sink;
  private static volatile Object escaped;
  private static long insideNanos;
  private static long entered;

  private Requests() {}

  static class Parent {
    Parent(boolean fails) {
      if (fails)
        throw FAILURE;
    }
  }

  /** Each of these is a span. */
  static final class Served extends Parent {
    Served(boolean fails) {
      super(fails);
    }

    static void quick() {
      sink++;
    }

    static void other() {
      sink++;
    }

    static void pooled() {
      sink++;
    }

    static void sleepy(int millis) throws InterruptedException {
      long start = System.nanoTime();
      if (millis > 0)
        Thread.sleep(millis);
      insideNanos = System.nanoTime() - start;
    }

    static void outer() {
      workOfOuter();
      inner();
    }

    static void inner() {
      workOfInner();
    }

    static void failing() {
      throw FAILURE;
    }

    static void catching() {
      try {
        failing();
      } catch (IllegalStateException expected) {
        sink++;
      }
    }

    static void recursive(int depth) {
      if (depth > 1)
        recursive(depth - 1);
    }

    static void bottomless() {
      entered++;
      bottomless();
    }

    static void atTheEdge() {
      entered++;
    }

    static void collecting() {
      System.gc();
    }

    static void hung() throws InterruptedException {
      HANGING.countDown();
      Thread.sleep(Long.MAX_VALUE);
    }

    static void red() throws InterruptedException {
      for (int i = 0; i < 4; i++) {
        Thread.sleep(1);
        workOfRed();
      }
    }

    static void blue() throws InterruptedException {
      for (int i = 0; i < 4; i++) {
        Thread.sleep(1);
        workOfBlue();
      }
    }

    static Void lingering() throws InterruptedException {
      LINGERING.countDown();
      MAY_FINISH.await();
      workOfLingering();
      return null;
    }

    static native void withoutCode();
  }

  public static void main(String[] args) throws Exception {
    System.out.println("ready");
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = input.readLine()) != null;) {
      String[] words = line.split(" ");
      System.out.print(words[2] + " " + obey(words[0], Integer.parseInt(words[1])) + "\n");
    }
  }

  private static long obey(String action, int amount) throws Exception {
    switch (action) {
      case "quick":
        return callQuickly(amount);
      case "slow":
        return hideSlowRequest(amount);
      case "inside":
        return insideNanos;
      case "overflow":
        return overflow();
      case "threads":
        return serveOnThreads(amount);
      case "virtual":
        return serveOnVirtualThreads(amount);
      case "linger":
        lingerer = virtualThreads().submit(Served::lingering);
        LINGERING.await();
        return 0;
      case "finish":
        MAY_FINISH.countDown();
        lingerer.get();
        return 0;
      default:
        for (int i = 0; i < amount; i++) doOnce(action);
        return 0;
    }
  }

  private static void doOnce(String action) throws InterruptedException {
    switch (action) {
      case "other":
        Served.other();
        break;
      case "work":
        Served.outer();
        workOfNone();
        break;
      case "shapes":
        takeEachWayOut();
        break;
      case "collect":
        Served.collecting();
        break;
      case "hang":
        Thread thread = new Thread(Requests::hang, "hanging");
        thread.setDaemon(true);
        thread.start();
        HANGING.await();
        break;
      case "burn":
        spin();
        break;
      default:
        throw new IllegalArgumentException(action);
    }
  }

  /** Gives the bytes that the calls allocated. */
  @SuppressWarnings("deprecation")
  private static long callQuickly(int calls) {
    long id = Thread.currentThread().getId();
    long before = THREADS.getThreadAllocatedBytes(id);
    for (int i = 0; i < calls; i++) Served.quick();
    return THREADS.getThreadAllocatedBytes(id) - before;
  }

  /** One of 20,001 requests is slow. Gives its time as its caller saw it. */
  private static long hideSlowRequest(int millis) throws InterruptedException {
    for (int i = 0; i < 20_000; i++) Served.sleepy(0);
    long start = System.nanoTime();
    Served.sleepy(millis);
    return System.nanoTime() - start;
  }

  private static void takeEachWayOut() {
    Served.catching();
    Served.recursive(40);
    escaped = new Served(false);
    try {
      escaped = new Served(true);
    } catch (IllegalStateException expected) {
      sink++;
    }
  }

  /** Gives how many calls got past their entry. */
  private static long overflow() {
    entered = 0;
    try {
      Served.bottomless();
    } catch (StackOverflowError expected) {
      sink++;
    }
    descendToTheEdge();
    return entered;
  }

  private static void descendToTheEdge() {
    try {
      descendToTheEdge();
    } catch (StackOverflowError expected) {
      Served.atTheEdge();
    }
  }

  private static void hang() {
    try {
      Served.hung();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static long serveOnThreads(int count) throws InterruptedException {
    for (int i = 0; i < count; i++) {
      Thread thread = new Thread(Served::pooled, "pool-7-thread-" + i);
      thread.start();
      thread.join();
    }
    return 0;
  }

  private static ExecutorService virtualThreads() throws Exception {
    return (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor")
        .invoke(null);
  }

  private static long serveOnVirtualThreads(int count) throws Exception {
    ExecutorService executor = virtualThreads();
    List<Future<?>> tasks = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      boolean isRed = i % 2 == 0;
      tasks.add(executor.submit(() -> serveInColour(isRed)));
    }
    for (Future<?> task : tasks) task.get();
    return 0;
  }

  private static Void serveInColour(boolean isRed) throws InterruptedException {
    if (isRed) {
      Served.red();
    } else {
      Served.blue();
    }
    Thread.sleep(1);
    workOfNoColour();
    return null;
  }

  private static void workOfOuter() {
    work();
  }

  private static void workOfInner() {
    work();
  }

  private static void workOfNone() {
    work();
  }

  private static void workOfRed() {
    spin();
  }

  private static void workOfBlue() {
    spin();
  }

  private static void workOfLingering() {
    for (int i = 0; i < 150; i++) spin();
  }

  private static void workOfNoColour() {
    spin();
    spin();
  }

  private static void work() {
    spin();
    escaped = new byte[128 << 10];
    escaped = ByteBuffer.allocateDirect(64 << 10);
  }

  private static void spin() {
    long x = sink | 1;
    for (int i = 0; i < 300_000; i++) x = (x ^ x >>> 7) * 0x9E3779B97F4A7C15L;
    sink = x;
  }
}
