import java.io.File;
import java.io.IOException;

/** Starts and ends many threads, Java and native, and prints what they left behind. */
public final class ThreadChurn {
  private ThreadChurn() {}

  public static void main(String[] args) throws Exception {
    int count = Integer.parseInt(args[0]);
    churn(count / 2);
    long resident = Work.residentBytes();
    churn(count / 2);
    Work.fact("resident.growth", Work.residentBytes() - resident);
    // The agent may release a thread's things a little later.
    for (int tries = 0; tries < 200 && surplus() > 16; tries++) Thread.sleep(50);
    Work.fact("surplus", surplus());
  }

  static void churn(int count) throws InterruptedException {
    for (int i = 0; i < count; i++) {
      if (i % 4 == 0) {
        Natives.runAttached(ThreadChurn::work);
      } else {
        Work.start("passing", ThreadChurn::work).join();
      }
    }
  }

  private static void work() {
    Work.escaped = new byte[1024];
    Work.sink = Work.spin(10_000);
  }

  /** Descriptors and timers beyond one for each living thread. */
  private static long surplus() throws IOException {
    long timers = Work.lines("/proc/self/timers").stream().filter(l -> l.startsWith("ID:")).count();
    return timers + entries("/proc/self/fd") - entries("/proc/self/task");
  }

  private static int entries(String folder) {
    return new File(folder).list().length;
  }
}
