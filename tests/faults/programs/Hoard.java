import java.io.Closeable;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** Takes what the process has only so much of, and keeps it until told. */
final class Hoard {
  private final List<Closeable> files = new ArrayList<>();
  private final List<Thread> threads = new ArrayList<>();
  private final Semaphore dismissals = new Semaphore(0);

  /** Returns how many it could open. */
  int takeFiles() {
    try {
      while (true) files.add(new FileInputStream("/dev/null"));
    } catch (FileNotFoundException exhausted) {
      return files.size();
    }
  }

  void takeThreads(int count) throws InterruptedException {
    CountDownLatch started = new CountDownLatch(count);
    for (int i = 0; i < count; i++) {
      Thread thread = Work.thread("crowd", () -> {
        Work.escaped = new byte[4096];
        started.countDown();
        dismissals.acquire();
      });
      thread.setDaemon(true);
      thread.start();
      threads.add(thread);
    }
    started.await();
  }

  void release() throws IOException, InterruptedException {
    for (Closeable file : files) file.close();
    files.clear();
    dismissals.release(threads.size());
    Work.joinAll(threads);
    threads.clear();
  }

  /** Fills the heap to the last kilobyte, spins for that many rounds, and lets go. */
  static void exhaustHeap(int rounds) {
    spin(1); // links it while there is room
    Object[] chain = null;
    for (int size = 1 << 14; size >= 128;) {
      try {
        Object[] link = new Object[size];
        link[0] = chain;
        chain = link;
      } catch (OutOfMemoryError full) {
        size /= 128;
      }
    }
    Work.escaped = chain;
    spin(rounds);
    Work.escaped = null;
  }

  // Not Work.burn, since older JDKs allocate to read a thread's CPU clock.
  private static void spin(int rounds) {
    for (int i = 0; i < rounds; i++) Work.sink = Work.spin(50_000);
  }
}
