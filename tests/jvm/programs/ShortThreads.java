import java.util.concurrent.atomic.AtomicLong;

/** Threads named "short" that each work for 2 ms. Prints the sums of their clocks. */
public final class ShortThreads {
  private ShortThreads() {}

  public static void main(String[] args) throws Exception {
    AtomicLong inMethod = new AtomicLong();
    Work.sink = Natives.exitedCpuNanos() + Work.burn(50 * Work.MILLISECOND);
    for (int left = Integer.parseInt(args[0]); left > 0; left--) {
      Thread thread = Work.start("short", () -> {
        inMethod.addAndGet(brief());
        Natives.readClockAtExit();
      });
      thread.join();
    }
    Work.fact("ShortThreads.brief", inMethod.get());
    Work.fact("short", Natives.exitedCpuNanos());
  }

  private static long brief() {
    return Work.burn(2 * Work.MILLISECOND);
  }
}
