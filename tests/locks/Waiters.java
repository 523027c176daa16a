import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.AbstractQueuedLongSynchronizer;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

/** Obeys lines "ACTION AMOUNT TAG", and answers each with "TAG NUMBER". */
public final class Waiters {
  private static final class Guard {}

  private static final Guard GUARD = new Guard();
  private static final byte[] ARRAY = {};
  private static final ReentrantLock LOCK = new ReentrantLock(), FAIR = new ReentrantLock(true);
  private static final ReentrantReadWriteLock SHARED = new ReentrantReadWriteLock();
  private static final StampedLock STAMPED = new StampedLock();
  private static final Mutex MUTEX = new Mutex();
  private static final Mutex.Wide WIDE = new Mutex.Wide();

  private static final AtomicInteger HAMMERS = new AtomicInteger();
  private static final List<Standoff> ENDLESS = new ArrayList<>();

  private Waiters() {}

  private static native int checksumOf(Class<?> type);

  private static void block(Standoff.Step inside) throws Exception {
    synchronized (GUARD) {
      inside.run();
    }
  }

  private static synchronized void method(Standoff.Step inside) throws Exception {
    inside.run();
  }

  private static void array(Standoff.Step inside) throws Exception {
    synchronized (ARRAY) {
      inside.run();
    }
  }

  private static Standoff.Section locking(Lock lock) {
    return inside -> lock(lock, inside);
  }

  private static void lock(Lock lock, Standoff.Step inside) throws Exception {
    lock.lock();
    inside.run();
    lock.unlock();
  }

  private static void interruptibly(Standoff.Step inside) throws Exception {
    try {
      FAIR.lockInterruptibly();
    } catch (InterruptedException e) {
      inside.run();
      return;
    }
    throw new IllegalStateException("the lock was free");
  }

  private static void patiently(Standoff.Step inside) throws Exception {
    if (!SHARED.readLock().tryLock(1, TimeUnit.HOURS))
      throw new IllegalStateException("an hour has passed");
    inside.run();
    SHARED.readLock().unlock();
  }

  private static void impatiently() throws InterruptedException {
    long start = System.nanoTime();
    if (LOCK.tryLock(20, TimeUnit.MILLISECONDS))
      throw new IllegalStateException("the lock was free");
    System.out.println("timeout.most " + (System.nanoTime() - start));
  }

  private static void stampedRead(Standoff.Step inside) throws Exception {
    long stamp = STAMPED.readLock();
    inside.run();
    STAMPED.unlock(stamp);
  }

  private static void stampedWrite(Standoff.Step inside) throws Exception {
    long stamp = STAMPED.writeLock();
    inside.run();
    STAMPED.unlock(stamp);
  }

  private static void mutex(Standoff.Step inside) throws Exception {
    MUTEX.lock();
    inside.run();
    MUTEX.unlock();
  }

  private static void wide(Standoff.Step inside) throws Exception {
    WIDE.acquire(1);
    inside.run();
    WIDE.release(1);
  }

  private static Thread start(String name, Standoff.Step step) {
    Thread thread = new Mutex.Tally(() -> {
      try {
        step.run();
      } catch (Exception e) {
        e.printStackTrace();
        Runtime.getRuntime().halt(1);
      }
    });
    thread.setName(name);
    thread.start();
    return thread;
  }

  private static void both(String name) throws Exception {
    Standoff.once(name + "Block", Waiters::block, Waiters::block);
    Standoff.once(name + "Lock", locking(LOCK), locking(LOCK));
  }

  private static void everyKind() throws Exception {
    both("plain");
    Standoff.once("method", Waiters::method, Waiters::method);
    Standoff.once("array", Waiters::array, Waiters::array);
    Standoff.once("write", locking(SHARED.readLock()), locking(SHARED.writeLock()));
    Standoff.once("read", locking(SHARED.writeLock()), locking(SHARED.readLock()));
    Standoff.once("patient", locking(SHARED.writeLock()), Waiters::patiently);
    Standoff.once("stampedRead", Waiters::stampedWrite, Waiters::stampedRead);
    Standoff.once("stampedWrite", Waiters::stampedRead, Waiters::stampedWrite);
    Standoff.once("mutex", Waiters::mutex, Waiters::mutex);
    Standoff.once("wide", Waiters::wide, Waiters::wide);
    lock(LOCK, () -> start("timeout", Waiters::impatiently).join());
    lock(FAIR, () -> {
      Standoff standoff = new Standoff("interrupted", false);
      standoff.start(Waiters::interruptibly, 1);
      Thread.sleep(20);
      standoff.stopCounting();
      standoff.interrupt();
      standoff.finish();
    });
  }

  private static void idle(Standoff.Step waiting, Standoff.Step waking) throws Exception {
    Thread thread = start("idle", waiting);
    while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
    waking.run();
    thread.join();
  }

  private static void everyIdleness() throws Exception {
    CountDownLatch latch = new CountDownLatch(1);
    idle(latch::await, latch::countDown);
    Semaphore semaphore = new Semaphore(0, true);
    idle(semaphore::acquire, semaphore::release);
    LinkedBlockingQueue<String> queue = new LinkedBlockingQueue<>();
    idle(queue::take, () -> queue.put(""));
    Condition condition = LOCK.newCondition();
    idle(() -> lock(LOCK, condition::await), () -> lock(LOCK, () -> {
      condition.signal();
      Thread.sleep(20);
    }));
    idle(() -> block(GUARD::wait), () -> block(GUARD::notify));
  }

  private static void hereOften() {
    if (MUTEX.lockAndTally())
      ((Mutex.Tally) Thread.currentThread()).here++;
    handOn();
  }

  private static void thereOften() {
    MUTEX.lockAndTally();
    handOn();
  }

  /** The lock is fair, so with another thread in its queue the next try must wait too. */
  private static void handOn() {
    while (HAMMERS.get() > 1 && !MUTEX.isWanted()) Thread.yield();
    MUTEX.unlock();
  }

  private static void hammer(int rounds) throws Exception {
    List<Thread> threads = new ArrayList<>();
    // The agent knows a lock by its owner, so the first waits find one.
    mutex(() -> {
      for (int i = 0; i < 4; i++) {
        HAMMERS.incrementAndGet();
        Thread thread = start("hammer", () -> {
          for (int round = 0; round < rounds; round++) {
            hereOften();
            hereOften();
            thereOften();
          }
          HAMMERS.decrementAndGet();
        });
        threads.add(thread);
        while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
      }
    });
    long count = 0, here = 0, least = 0, most = 0;
    for (Thread thread : threads) {
      thread.join();
      count += ((Mutex.Tally) thread).count;
      here += ((Mutex.Tally) thread).here;
      least += ((Mutex.Tally) thread).least;
      most += ((Mutex.Tally) thread).most;
    }
    System.out.println("hammer.count " + count + "\nhammer.least " + least);
    System.out.println("hammer.most " + most + "\nhammer.here " + here);
  }

  /** Tries the lock at each of the last depths of the stack. Gives how far it is from the end. */
  private static int descend(Mutex held) throws InterruptedException {
    int height = 0;
    try {
      height = descend(held) + 1;
      if (height < 300 && held.tryBriefly())
        throw new IllegalStateException("the lock was free");
    } catch (StackOverflowError e) {
      return height;
    }
    return height;
  }

  private static void overflow() throws Exception {
    Mutex held = new Mutex();
    held.lock();
    long start = System.nanoTime();
    start("overflow", () -> {
      held.tryBriefly();
      for (int round = 0; round < 5; round++) descend(held);
    }).join();
    System.out.println("overflow.most " + (System.nanoTime() - start));
  }

  private static void crowd(String name, Standoff.Section section, int count) throws Exception {
    new Standoff(name, true).play(section, section, count);
  }

  /** Holds a monitor and a lock for good, with a thread waiting for each. */
  private static void hang() throws Exception {
    CountDownLatch waiting = new CountDownLatch(1);
    Thread holder = new Thread(() -> {
      try {
        block(() -> lock(LOCK, () -> {
          ENDLESS.add(new Standoff("endlessBlock", false));
          ENDLESS.get(0).start(Waiters::block, 1);
          ENDLESS.add(new Standoff("endlessLock", false));
          ENDLESS.get(1).start(locking(LOCK), 1);
          waiting.countDown();
          Thread.sleep(Long.MAX_VALUE);
        }));
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    });
    holder.setDaemon(true);
    holder.start();
    waiting.await();
  }

  private static long obey(String action, int amount) throws Exception {
    switch (action) {
      case "everyKind":
        everyKind();
        break;
      case "idle":
        everyIdleness();
        break;
      case "both":
        both("turn" + amount);
        break;
      case "hammer":
        hammer(amount);
        break;
      case "overflow":
        overflow();
        break;
      case "lockCrowd":
        crowd("lockCrowd", locking(LOCK), amount);
        break;
      case "blockCrowd":
        crowd("blockCrowd", Waiters::block, Standoff.pinsForMonitors() ? 1 : amount);
        break;
      case "hang":
        hang();
        break;
      case "checksum":
        System.load(System.getProperty("bytecodes"));
        return (long) checksumOf(AbstractQueuedSynchronizer.class) + checksumOf(StampedLock.class)
            + checksumOf(AbstractQueuedLongSynchronizer.class);
      default:
        break;
    }
    return 0;
  }

  public static void main(String[] args) throws Exception {
    System.out.println("ready");
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = orders.readLine()) != null;) {
      String[] words = line.split(" ");
      System.out.println(words[2] + " " + obey(words[0], Integer.parseInt(words[1])));
    }
    ENDLESS.forEach(Standoff::stopCounting);
  }
}
