import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/**
 * Lifetimes PARKED: parked, spinning and brief threads, until a line of input comes. For each it
 * prints "life NAME LEAST MOST": what it measured of itself, and what main saw from outside.
 */
public final class Lifetimes {
  private static final Semaphore BEGUN = new Semaphore(0);
  private static volatile boolean stopping;

  private Lifetimes() {}

  private static final class Life {
    private final long before = System.nanoTime();
    private final Thread thread;
    private volatile int id;
    private volatile long inside;

    Life(String name, Work.Task task) {
      thread = Work.start(name, () -> {
        long start = System.nanoTime();
        id = Natives.threadId();
        task.run();
        inside = System.nanoTime() - start;
      });
    }

    String end() throws InterruptedException {
      LockSupport.unpark(thread);
      thread.join();
      while (Files.exists(Paths.get("/proc/self/task/" + id))) LockSupport.parkNanos(50_000);
      return "life " + thread.getName() + " " + inside + " " + (System.nanoTime() - before) + "\n";
    }
  }

  public static void main(String[] args) throws Exception {
    long start = System.nanoTime();
    StringBuilder out = new StringBuilder();
    for (int i = 0; i < 200; i++) out.append(new Life("brief", () -> Thread.sleep(2)).end());
    List<Life> parked = new ArrayList<>();
    for (int i = Integer.parseInt(args[0]); i > 0; i--)
      parked.add(new Life("parked" + i, Lifetimes::park));
    List<Life> lives = new ArrayList<>();
    for (int i = 0; i < 8; i++) lives.add(new Life("spinning" + i, Lifetimes::spin));
    lives.addAll(parked);
    BEGUN.acquire(lives.size());
    System.out.println("started");
    System.in.read();
    stopping = true;
    for (Life life : lives) out.append(life.end());
    System.out.print(out);
    Work.fact("main", System.nanoTime() - start);
  }

  private static void park() {
    BEGUN.release();
    while (!stopping) LockSupport.park();
  }

  private static void spin() {
    BEGUN.release();
    while (!stopping) Work.sink = Work.spin(10_000);
  }
}
