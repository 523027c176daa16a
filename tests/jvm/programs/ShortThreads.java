import java.util.concurrent.atomic.AtomicLong;

/** Threads named "short" that each work for 2 ms. Prints the sums of their clocks. */
public final class ShortThreads {
  private ShortThreads() {}

  public static void main(String[] args) throws Exception {
    AtomicLong inMethod = new AtomicLong();
    AtomicLong inThreads = new AtomicLong();
    Work.burn(50 * Work.MILLISECOND);
    for (int left = Integer.parseInt(args[0]); left > 0; left--) {
      Thread thread = Work.start("short", () -> {
        inMethod.addAndGet(brief());
        inThreads.addAndGet(Work.cpuNanos());
      });
      thread.join();
    }
    Work.fact("ShortThreads.brief", inMethod.get());
    Work.fact("short", inThreads.get());
  }

  private static long brief() {
    return Work.burn(2 * Work.MILLISECOND);
  }
}
