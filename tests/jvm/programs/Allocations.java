import java.lang.reflect.Array;

/** Allocations sizes|flood|names MEGABYTES: allocates that much at each of its sites. */
public final class Allocations {
  private static final int ARRAY_HEADER = 16;

  /** 32 bytes, with either size of object header that compressed class pointers allow. */
  static final class Pair {
    long first;
    long second;
  }

  private Allocations() {}

  public static void main(String[] args) throws Exception {
    long bytes = Long.parseLong(args[1]) << 20;
    if (args[0].equals("flood")) {
      Work.start("flood", () -> flood(bytes)).join();
      return;
    }
    if (args[0].equals("names")) {
      for (int dimensions : new int[] {1, 235, 236, 237, 255}) nested(bytes, dimensions);
      lambdas(bytes);
      return;
    }
    for (int round = 0; round < 8; round++) {
      tiny(bytes / 8);
      small(bytes / 8);
      large(bytes / 8);
      huge(bytes / 8);
      pairs(bytes / 8);
    }
  }

  private static void arrays(long bytes, int each) {
    for (long left = bytes / each; left > 0; left--) Work.escaped = new byte[each - ARRAY_HEADER];
  }

  private static void tiny(long bytes) {
    arrays(bytes, 64);
  }

  private static void small(long bytes) {
    arrays(bytes, 1 << 10);
  }

  private static void large(long bytes) {
    arrays(bytes, 512 << 10);
  }

  private static void huge(long bytes) {
    arrays(bytes, 4 << 20);
  }

  private static void pairs(long bytes) {
    for (long left = bytes / 32; left > 0; left--) Work.escaped = new Pair();
  }

  private static void nested(long bytes, int dimensions) {
    Class<?> element = Pair.class;
    for (int i = 1; i < dimensions; i++) element = Array.newInstance(element, 0).getClass();
    for (long left = bytes / 1024; left > 0; left--) Work.escaped = Array.newInstance(element, 252);
  }

  private static void lambdas(long bytes) {
    for (long left = bytes / 24; left > 0; left--) Work.escaped = (Runnable) () -> tiny(bytes);
  }

  private static void flood(long bytes) {
    arrays(bytes, 32 << 10);
  }
}
