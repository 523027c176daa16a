import java.util.concurrent.locks.AbstractQueuedLongSynchronizer;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;

/** A fair lock of the application's own, which sees when its threads take the queued path. */
final class Mutex {
  /** One thread's waits. The agent's stamps lie between its first two tries, and after its last. */
  static final class Tally extends Thread {
    long count, here, least, most;
    private long tries, secondTry, lastTry;

    Tally(Runnable task) {
      super(task);
    }
  }

  private static final class Sync extends AbstractQueuedSynchronizer {
    private static final long serialVersionUID = 1;

    @Override
    protected boolean tryAcquire(int unused) {
      Thread thread = Thread.currentThread();
      if (thread instanceof Tally) {
        Tally tally = (Tally) thread;
        tally.lastTry = System.nanoTime();
        if (++tally.tries == 2)
          tally.secondTry = tally.lastTry;
      }
      if (hasQueuedPredecessors() || !compareAndSetState(0, 1))
        return false;
      setExclusiveOwnerThread(thread);
      return true;
    }

    @Override
    protected boolean tryRelease(int unused) {
      setExclusiveOwnerThread(null);
      setState(0);
      return true;
    }
  }

  /** A lock that is its own synchronizer. */
  static final class Wide extends AbstractQueuedLongSynchronizer {
    private static final long serialVersionUID = 1;

    @Override
    protected boolean tryAcquire(long unused) {
      if (!compareAndSetState(0, 1))
        return false;
      setExclusiveOwnerThread(Thread.currentThread());
      return true;
    }

    @Override
    protected boolean tryRelease(long unused) {
      setExclusiveOwnerThread(null);
      setState(0);
      return true;
    }
  }

  private final Sync sync = new Sync();

  void lock() {
    sync.acquire(1);
  }

  boolean tryBriefly() throws InterruptedException {
    return sync.tryAcquireNanos(1, 1);
  }

  /** True when it waited. */
  boolean lockAndTally() {
    Tally tally = (Tally) Thread.currentThread();
    tally.tries = 0;
    long start = System.nanoTime();
    sync.acquire(1);
    if (tally.tries == 1)
      return false;
    tally.count++;
    tally.least += tally.lastTry - tally.secondTry;
    tally.most += System.nanoTime() - start;
    return true;
  }

  boolean isWanted() {
    return sync.hasQueuedThreads();
  }

  void unlock() {
    sync.release(1);
  }
}
