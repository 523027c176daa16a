/** Works at each given depth of recursion, in a thread "depth.N", or overflows its stack. */
public final class Depths {
  private Depths() {}

  public static void main(String[] depths) throws Exception {
    Work.burn(30 * Work.MILLISECOND);
    for (String depth : depths) {
      Work.Task task = depth.equals("overflow") ? ()
          -> Work.repeat(400 * Work.MILLISECOND, Depths::overflow)
          : () -> descend(Integer.parseInt(depth));
      Work.startClocked("depth." + depth, task).join();
    }
  }

  private static void descend(int levels) {
    if (levels > 1) {
      descend(levels - 1);
    } else {
      bottom();
    }
  }

  private static void bottom() {
    Work.escaped = new long[1 << 20];
    Work.burn(150 * Work.MILLISECOND);
  }

  private static void overflow() {
    try {
      Work.sink = plunge(0);
    } catch (StackOverflowError expected) {
      Work.escaped = expected;
    }
  }

  private static long plunge(long depth) {
    if (depth % 64 == 0)
      Work.escaped = new byte[256];
    return plunge(depth + 1) + 1;
  }
}
