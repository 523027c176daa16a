import java.util.SplittableRandom;

/** Computes and allocates under stacks that never repeat. */
final class RandomStacks {
  private static final int DEPTH = 60;
  private static final int ARRAY_HEADER = 16;
  private static final int ARRAY_BYTES = 512;
  private static final int ARRAYS = 8;

  private RandomStacks() {}

  /** Returns the bytes that it allocated. */
  static long wander(long nanos) throws Exception {
    SplittableRandom random = new SplittableRandom(nanos);
    long[] bytes = {0};
    Work.repeat(nanos, () -> {
      for (int i = 0; i < 10; i++) turn(random.nextLong(), DEPTH);
      bytes[0] += 10 * ARRAYS * ARRAY_BYTES;
    });
    return bytes[0];
  }

  private static void turn(long path, int steps) {
    if (steps == 0) {
      for (int i = 0; i < ARRAYS; i++) Work.escaped = new byte[ARRAY_BYTES - ARRAY_HEADER];
      Work.sink = Work.spin(5000);
    } else if ((path & 1) == 0) {
      left(path >>> 1, steps - 1);
    } else {
      right(path >>> 1, steps - 1);
    }
  }

  private static void left(long path, int steps) {
    turn(path, steps);
  }

  private static void right(long path, int steps) {
    turn(path, steps);
  }
}
