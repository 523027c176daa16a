import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Threads that each wait once for a lock that the caller holds. Whatever the load, their waits add
 * up to no less than `least`, for which all were seen waiting, and no more than `most`, which they
 * time themselves.
 */
final class Standoff {
  interface Step {
    void run() throws Exception;
  }

  /** Takes a lock, runs the step, and lets go. */
  interface Section {
    void run(Step inside) throws Exception;
  }

  private static final int RELEASE =
      Integer.parseInt(System.getProperty("java.specification.version").replace("1.", ""));

  private final String name;
  private final boolean isVirtual;
  private final List<Thread> threads = new ArrayList<>();
  private final AtomicLong most = new AtomicLong(), ready = new AtomicLong();
  private volatile Path task;
  private long allWaitingSince, least;

  Standoff(String name, boolean isVirtual) {
    this.name = name;
    this.isVirtual = isVirtual;
  }

  static boolean pinsForMonitors() {
    return RELEASE < 24;
  }

  static void once(String name, Section holder, Section waiter) throws Exception {
    new Standoff(name, false).play(holder, waiter, 1);
  }

  /** A crowd waits long enough to be reported in parts. */
  void play(Section holder, Section waiter, int count) throws Exception {
    holder.run(() -> {
      start(waiter, count);
      Thread.sleep(count > 100 ? 600 : 20);
      stopCounting();
    });
    finish();
  }

  void start(Section waiter, int count) throws Exception {
    ThreadFactory factory = isVirtual ? virtualThreads() : Thread::new;
    for (int i = 0; i < count; i++) {
      Thread thread = factory.newThread(() -> waitOnce(waiter, count == 1));
      thread.setName(name);
      thread.setDaemon(true);
      threads.add(thread);
      thread.start();
    }
    for (Thread thread : threads) {
      while (ready.get() < count || thread.getState() == Thread.State.RUNNABLE) Thread.sleep(1);
    }
    // A thread is BLOCKED a moment before the JVM tells an agent.
    while (task != null && !new String(Files.readAllBytes(task), "UTF-8").contains(") S "))
      Thread.sleep(1);
    allWaitingSince = System.nanoTime();
  }

  void interrupt() {
    threads.forEach(Thread::interrupt);
  }

  void stopCounting() {
    least = (System.nanoTime() - allWaitingSince) * threads.size();
    System.out.println(name + ".least " + least);
  }

  void finish() throws InterruptedException {
    for (Thread thread : threads) thread.join();
    System.out.println(name + ".most " + most + "\n" + name + ".count " + threads.size());
  }

  private void waitOnce(Section waiter, boolean isAlone) {
    long[] end = {0};
    Step noteEnd = new Step() {
      @Override
      public void run() {
        end[0] = System.nanoTime();
      }
    };
    try {
      Thread.yield(); // leaves a virtual thread's outer frames in the heap
      if (isAlone)
        task = Paths.get("/proc/thread-self/stat").toRealPath();
      ready.incrementAndGet();
      long start = System.nanoTime();
      waiter.run(noteEnd);
      most.addAndGet(end[0] - start);
    } catch (Exception e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private static ThreadFactory virtualThreads() throws ReflectiveOperationException {
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    return (ThreadFactory) Class.forName("java.lang.Thread$Builder")
        .getMethod("factory")
        .invoke(builder);
  }
}
