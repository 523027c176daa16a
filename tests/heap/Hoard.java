import java.util.ArrayList;
import java.util.List;

/**
 * Keeps the given megabytes in each of three sizes, over ten collections. Its twins make as much,
 * and let it go at once or at the end. With no argument, it makes huge garbage.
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

  // G1 frees these in young collections, unless something points to them.
  static void churnHumongous() {
    KEPT.add(new long[1 << 19]);
    for (int i = 0; i < 300; i++) {
      sink = new byte[2 << 20];
      for (int j = 0; j < 1000; j++) sink = new int[250];
    }
  }

  public static void main(String[] args) {
    if (args.length == 0) {
      churnHumongous();
      return;
    }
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
  }
}
