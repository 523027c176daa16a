import java.io.IOException;
import java.util.concurrent.Callable;

/**
 * Computes for a while and then waits for its input to end, all in one call. With "virtual" that
 * call is on a virtual thread.
 */
public final class Lingering {
  static final Bracket WALL = Bracket.wall("waits");

  private Lingering() {}

  public static void main(String[] args) throws Exception {
    Callable<Void> task = Lingering::measureUntimed;
    if (args[0].equals("virtual")) {
      Work.virtualThreads().submit(task).get();
    } else {
      task.call();
    }
    WALL.print();
  }

  private static Void measureUntimed() throws IOException {
    long start = WALL.now();
    serves();
    WALL.outsideSince(start);
    return null;
  }

  static void serves() throws IOException {
    waits();
  }

  static void waits() throws IOException {
    long start = WALL.now();
    long cpuStart = Natives.threadCpuNanos();
    while (Natives.threadCpuNanos() - cpuStart < 50 * Work.MILLISECOND)
      Work.sink = Work.spin(10_000);
    Work.fact("burnt", Natives.threadCpuNanos() - cpuStart);
    while (System.in.read() >= 0) Work.sink++;
    WALL.insideSince(start);
  }
}
