import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.atomic.AtomicLong;

/** "steady", "paced", "brief" or "empty", and then a file for its pid. */
public final class Job {
  private static final AtomicLong TURNS = new AtomicLong();
  private static volatile Object sink;

  private Job() {}

  public static void main(String[] args) throws Exception {
    String pid = Paths.get("/proc/self").toRealPath().getFileName().toString();
    Files.write(Paths.get(args[1]), pid.getBytes("UTF-8"));
    System.out.println("the job has begun");
    long seconds = args[0].equals("empty") ? 0 : args[0].equals("brief") ? 3 : 600;
    long end = System.nanoTime() + seconds * 1000000000L;
    while (System.nanoTime() < end) {
      if (args[0].equals("paced")) {
        nap();
      } else {
        step();
      }
    }
  }

  static void nap() throws InterruptedException {
    Thread.sleep(2);
    tiny();
  }

  static void step() {
    for (int i = 0; i < 2000; i++) tiny();
    sink = new byte[20000];
  }

  static void tiny() {
    TURNS.lazySet(TURNS.get() + 1);
  }
}
