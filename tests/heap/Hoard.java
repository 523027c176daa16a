import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps the given megabytes in each of three sizes, over ten collections. Its twins make as much,
 * and let it go at once or at the end.
 */
public final class Hoard {
  private static final int ROUNDS = 10;
  private static final int HEADER = 16;
  private static final List<Object> KEPT = new ArrayList<>();
  static volatile Object sink;

  private Hoard() {}

  static Object[] arrays(long bytes, int size) {
    Object[] all = new Object[(int) (bytes / size)];
    for (int i = 0; i < all.length; i++) all[i] = new byte[size - HEADER];
    return all;
  }

  static void leakSmall(long bytes) {
    KEPT.add(arrays(bytes, 128));
  }

  static void leakMiddling(long bytes) {
    KEPT.add(arrays(bytes, 4096));
  }

  static void leakLarge(long bytes) {
    KEPT.add(arrays(bytes, 1 << 19));
  }

  static void twinAtOnce(long bytes) {
    sink = arrays(bytes, 4096);
    sink = null;
  }

  static void twinAtTheEnd(List<Object> held, long bytes) {
    held.add(arrays(bytes, 4096));
  }

  public static void main(String[] args) {
    long bytes = (Long.parseLong(args[0]) << 20) / ROUNDS;
    List<Object> held = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      leakSmall(bytes);
      leakMiddling(bytes);
      leakLarge(bytes);
      twinAtOnce(bytes);
      twinAtTheEnd(held, bytes);
      if (round == ROUNDS - 1)
        held.clear();
      System.gc();
    }
    long collections = 0;
    for (GarbageCollectorMXBean each : ManagementFactory.getGarbageCollectorMXBeans()) {
      collections += each.getCollectionCount();
    }
    System.out.println("collections " + collections);
  }
}
