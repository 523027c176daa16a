import java.io.FileInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;

/** Crowd THREADS FILES: keeps that many threads alive at once, and meanwhile opens the files. */
public final class Crowd {
  private Crowd() {}

  public static void main(String[] args) throws Exception {
    int count = Integer.parseInt(args[0]);
    CyclicBarrier everyone = new CyclicBarrier(count + 1);
    List<Thread> threads = new ArrayList<>();
    Work.burn(30 * Work.MILLISECOND);
    for (int i = 0; i < count; i++) {
      threads.add(Work.start("crowd", () -> {
        Work.burn(2 * Work.MILLISECOND);
        everyone.await();
        everyone.await();
      }));
    }
    everyone.await();
    Work.startClocked("latecomer", () -> Work.burn(300 * Work.MILLISECOND)).join();
    List<FileInputStream> files = new ArrayList<>();
    while (files.size() < Integer.parseInt(args[1])) files.add(new FileInputStream("/dev/null"));
    for (FileInputStream file : files) file.close();
    everyone.await();
    Work.joinAll(threads);
  }
}
