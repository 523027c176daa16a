package sample;

/** Each `finally` runs exactly once, also where the stack has no room for a probe. */
public final class Overflow {
  private static final Object LOCK = new Object();
  private static int open;

  private static void descend() {
    synchronized (LOCK) {
      open++;
      try {
        descend();
      } finally {
        open--;
      }
    }
  }

  public static int run(int n) {
    try {
      descend();
      return -1;
    } catch (StackOverflowError expected) {
      return Thread.holdsLock(LOCK) ? -2 : open;
    }
  }
}
