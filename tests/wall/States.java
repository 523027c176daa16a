import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

/**
 * States MILLIS: a thread for each way to spend time. Each prints its name and how long it took.
 */
public final class States {
  private static final List<Thread> THREADS = new ArrayList<>();
  private static volatile boolean stopping;
  private static volatile int napMillis;

  private States() {}

  public static void main(String[] args) throws Exception {
    int millis = Integer.parseInt(args[0]);
    Object monitor = new Object();
    Lock lock = new ReentrantLock();
    ReentrantReadWriteLock shared = new ReentrantReadWriteLock();
    StampedLock stamped = new StampedLock();
    CountDownLatch latch = new CountDownLatch(1);
    ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    List<Lock> held = new ArrayList<>();
    held.add(lock);
    held.add(shared.writeLock());
    held.add(stamped.asWriteLock());
    held.forEach(Lock::lock);
    warmUp();

    synchronized (monitor) {
      start("sleep", () -> Thread.sleep(millis));
      start("wait", () -> waitFor(millis));
      start("park", () -> LockSupport.parkNanos(millis * Work.MILLISECOND));
      start("condition", () -> await(millis));
      start("latch", latch::await);
      start("monitor", () -> enter(monitor));
      start("lock", () -> pass(lock));
      start("read", () -> pass(shared.readLock()));
      start("stamped", () -> pass(stamped.asReadLock()));
      start("accept", () -> server.accept().close());
      start("poll", Natives::poll);
      start("jni", () -> untilStopped(Natives::sort));
      start("java", () -> untilStopped(() -> Work.sink = Work.spin(10_000)));
      start("compiled", () -> alternate("compiled", States::compiledA, States::compiledB));
      start("interpreted",
          () -> alternate("interpreted", States::interpretedA, States::interpretedB));
      Thread.sleep(millis);
    }
    stopping = true;
    held.forEach(Lock::unlock);
    latch.countDown();
    new Socket(server.getInetAddress(), server.getLocalPort()).close();
    Natives.endPoll();
    Work.joinAll(THREADS);
    collect();
  }

  private static void start(String name, Work.Task task) {
    THREADS.add(Work.start(name, () -> Work.fact(name, timed(task))));
  }

  private static long timed(Work.Task task) throws Exception {
    long start = System.nanoTime();
    task.run();
    return System.nanoTime() - start;
  }

  private static void untilStopped(Work.Task task) throws Exception {
    while (!stopping) task.run();
  }

  private static void waitFor(int millis) throws InterruptedException {
    Object own = new Object();
    synchronized (own) {
      own.wait(millis);
    }
  }

  private static void await(int millis) throws InterruptedException {
    Lock own = new ReentrantLock();
    Condition never = own.newCondition();
    own.lock();
    never.awaitNanos(millis * Work.MILLISECOND);
  }

  private static void enter(Object monitor) {
    synchronized (monitor) {
      Work.sink++;
    }
  }

  private static void pass(Lock lock) {
    lock.lock();
    lock.unlock();
  }

  // The two callers have equal frames, so the thread always sleeps at the same sp and pc.
  private static void alternate(String name, Work.Task first, Work.Task second) throws Exception {
    long[] nanos = new long[2];
    for (int turn = 0; !stopping; turn ^= 1) nanos[turn] += timed(turn == 0 ? first : second);
    Work.fact(name + "A", nanos[0]);
    Work.fact(name + "B", nanos[1]);
  }

  private static void warmUp() {
    for (int i = 0; i < 1000; i++) {
      compiledA();
      compiledB();
    }
    napMillis = 20;
  }

  private static void nap(int times) {
    LockSupport.parkNanos(times * napMillis * Work.MILLISECOND);
  }

  private static void compiledA() {
    nap(2);
  }

  private static void compiledB() {
    nap(1);
  }

  private static void interpretedA() {
    nap(6);
  }

  private static void interpretedB() {
    nap(3);
  }

  // Holds a running thread at safepoints for half a second.
  private static void collect() throws Exception {
    Object[] chain = null;
    for (int i = 0; i < 1_000_000; i++) chain = new Object[] {chain};
    Work.escaped = chain;
    stopping = false;
    CountDownLatch running = new CountDownLatch(1);
    Thread held = Work.start("held", () -> untilStopped(running::countDown));
    running.await();
    long paused = 0;
    while (paused < 500 * Work.MILLISECOND) paused += timed(System::gc);
    stopping = true;
    held.join();
    Work.fact("held", paused);
  }
}
