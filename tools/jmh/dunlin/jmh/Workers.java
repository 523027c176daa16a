package dunlin.jmh;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.runner.InfraControl;

/**
 * JMH's usual pool of worker threads, which also finds out when they measure.
 *
 * <p>Set-up and tear-down, even a trial's, run between a profiler's beforeIteration and
 * afterIteration. But the workers meet at latches after the one and before the other, and an
 * executor sees those in the tasks that it is given. The measuring loop is not touched.
 */
public final class Workers extends ThreadPoolExecutor {
  private static final String KIND = "jmh.executor";
  private static final String CLASS = "jmh.executor.class";

  private static volatile Window pending;

  /** For JMH, as the class in {@code jmh.executor.class}. */
  public Workers(int count, String benchmark) {
    super(count, count, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), threads(benchmark));
  }

  private static ThreadFactory threads(String benchmark) {
    ThreadFactory usual = Executors.defaultThreadFactory();
    AtomicInteger made = new AtomicInteger();
    return task -> {
      Thread thread = usual.newThread(task);
      thread.setName(benchmark + "-jmh-worker-" + made.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }

  /** The flags that make a fork use this pool, unless its other flags choose one. */
  static List<String> flagsBeside(String others) {
    if (others.matches("(?s).*-Djmh\\.executor=(?!PLATFORM|FIXED_TPE).*"))
      return Collections.emptyList();
    return Arrays.asList("-D" + KIND + "=CUSTOM", "-D" + CLASS + "=" + Workers.class.getName());
  }

  /** The same for a run without forks. JMH reads it once, at its first benchmark. */
  static void offerInThisJvm() {
    if (System.getProperty(KIND) != null)
      return;
    System.setProperty(KIND, "CUSTOM");
    System.setProperty(CLASS, Workers.class.getName());
  }

  /** Has the next iteration's workers open and close this window. */
  static void narrow(Window window) {
    pending = window;
  }

  // JMH's main thread calls this before any worker has the iteration's control.
  @Override
  protected <T> RunnableFuture<T> newTaskFor(Callable<T> task) {
    Window window = pending;
    pending = null;
    try {
      if (window != null)
        watch((InfraControl) accessible(task.getClass().getDeclaredField("control")).get(task),
            window);
    } catch (ReflectiveOperationException unknownJmh) {
      // The window stays as wide as the iteration, and the summary says so.
    }
    return super.newTaskFor(task);
  }

  private static void watch(InfraControl control, Window window)
      throws ReflectiveOperationException {
    if (control.benchmarkParams.shouldSynchIterations()) {
      beforeOpening(control, "warmupDone", window::open);
    } else {
      beforeOpening(control, "preSetup", () -> {
        followSetUp(control, window);
        window.open();
      });
    }
    beforeOpening(control, "preTearDown", window::close);
    window.isNarrowed = true;
  }

  // Unsynchronised iterations, such as single shots, have no latch after their own set-up, only a
  // flag. The start moves to the last time at which it was down, so nothing measured is lost.
  private static void followSetUp(InfraControl control, Window window) {
    Thread follower = new Thread(() -> {
      long now = System.currentTimeMillis();
      while (!control.notifyControl.startMeasurement && window.postpone(now)) {
        LockSupport.parkNanos(Window.NAP_NANOS);
        now = System.currentTimeMillis();
      }
    }, "Dunlin set-up");
    follower.setDaemon(true);
    follower.start();
  }

  private static void beforeOpening(InfraControl control, String latch, Runnable action)
      throws ReflectiveOperationException {
    Field field = accessible(InfraControl.class.getField(latch));
    AtomicLong missing = new AtomicLong(((CountDownLatch) field.get(control)).getCount());
    field.set(control, new CountDownLatch(1) {
      @Override
      public void countDown() {
        if (missing.decrementAndGet() != 0)
          return;
        try {
          action.run();
        } finally {
          super.countDown();
        }
      }
    });
  }

  private static Field accessible(Field field) {
    field.setAccessible(true);
    return field;
  }
}
