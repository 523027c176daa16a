import java.io.FileInputStream;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLongArray;

/** More threads than cores, in several moods. Prints the CPU clock of each thread and method. */
public final class CpuMix {
  private static final AtomicLongArray METHOD_NANOS = new AtomicLongArray(3);

  private CpuMix() {}

  public static void main(String[] args) throws Exception {
    long nanos = Long.parseLong(args[0]) * Work.MILLISECOND;
    Work.burn(30 * Work.MILLISECOND);
    Selector selector = Selector.open();
    selector.selectNow();
    Thread blocked = Work.startClocked("blocked", () -> {
      Work.burn(120 * Work.MILLISECOND);
      selector.select();
    });
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Random random = new Random(i);
      threads.add(Work.startClocked("busy" + i, () -> Work.repeat(nanos, () -> mix(random))));
    }
    threads.add(Work.startClocked("duty30", () -> Work.repeat(nanos / 2, () -> duty(3, 7))));
    threads.add(
        Work.startClocked("duty5", () -> Work.repeat(120 * Work.MILLISECOND, () -> duty(1, 19))));
    threads.add(Work.startClocked("kernel", () -> readZeros(nanos / 2)));
    Work.joinAll(threads);
    selector.wakeup();
    blocked.join();
    Work.fact("CpuMix.half", METHOD_NANOS.get(0));
    Work.fact("CpuMix.third", METHOD_NANOS.get(1));
    Work.fact("CpuMix.sixth", METHOD_NANOS.get(2));
  }

  // Random lengths keep the methods out of step with any sampling interval.
  private static void mix(Random random) {
    long unit = 10 * Work.MILLISECOND + random.nextInt(10_000_000);
    METHOD_NANOS.addAndGet(0, half(3 * unit));
    METHOD_NANOS.addAndGet(1, third(2 * unit));
    METHOD_NANOS.addAndGet(2, sixth(unit));
  }

  private static long half(long nanos) {
    return Work.burn(nanos);
  }

  private static long third(long nanos) {
    return Work.burn(nanos);
  }

  private static long sixth(long nanos) {
    return Work.burn(nanos);
  }

  private static void duty(int busyMillis, int idleMillis) throws InterruptedException {
    Work.burn(busyMillis * Work.MILLISECOND);
    Thread.sleep(idleMillis);
  }

  private static void readZeros(long nanos) throws Exception {
    byte[] buffer = new byte[1];
    try (FileInputStream zeros = new FileInputStream("/dev/zero")) {
      Work.repeat(nanos, () -> Work.sink = zeros.read(buffer));
    }
  }
}
