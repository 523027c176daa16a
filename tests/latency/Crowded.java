import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Has more threads spin than there are cores, stops at safepoints, and says how long it waited. */
public final class Crowded {
  private static volatile boolean done;
  private static volatile long sink;

  private Crowded() {}

  private static long ownDelay() {
    try {
      return Long.parseLong(
          Files.readAllLines(Paths.get("/proc/thread-self/schedstat")).get(0).split(" ")[1]);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  public static void main(String[] arguments) throws Exception {
    AtomicLong delay = new AtomicLong();
    List<Thread> spinners = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      spinners.add(new Thread(() -> {
        while (!done) sink++;
        delay.addAndGet(ownDelay());
      }));
      spinners.get(i).start();
    }
    for (int i = 0; i < 5; i++) {
      Thread.sleep(200);
      System.gc();
      Thread.getAllStackTraces(); // a safepoint that is no collection
    }
    done = true;
    for (Thread spinner : spinners) spinner.join();
    long collectingMs = 0;
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      collectingMs += collector.getCollectionTime();
    }
    System.out.println("collecting " + collectingMs * 1_000_000);
    System.out.println("spinners " + delay);
    long others = 0;
    for (String task : Paths.get("/proc/self/task").toFile().list()) {
      try {
        String line = Files.readAllLines(Paths.get("/proc/self/task", task, "schedstat")).get(0);
        others += Long.parseLong(line.split(" ")[1]);
      } catch (IOException gone) {
        continue;
      }
    }
    System.out.println("others " + others);
  }
}
