/** "WAY ROUNDS": overflows the stack, and counts what ran. The counting itself calls nothing. */
public final class Overflows {
  private static final Object LOCK = new Object();
  private static long entered, cleanedUp;

  private Overflows() {}

  public static void main(String[] args) {
    entered = cleanedUp = 0;
    for (int round = Integer.parseInt(args[1]); round > 0; round--) {
      try {
        shiftUntimed(round % 16, args[0]);
      } catch (StackOverflowError expected) {
        later();
      }
      if (Thread.holdsLock(LOCK))
        throw new AssertionError("the lock is still held");
    }
    Work.fact(args[0] + ".entered", entered);
    Work.fact(args[0] + ".cleaned", cleanedUp);
  }

  // So that the stack ends at different places within a call and its probes.
  private static void shiftUntimed(int frames, String way) {
    if (frames > 0) {
      shiftUntimed(frames - 1, way);
    } else if (way.equals("plain")) {
      plain();
    } else if (way.equals("locked")) {
      locked();
    } else if (way.equals("cleaning")) {
      cleaning();
    } else {
      catching();
      later();
    }
  }

  static void plain() {
    entered++;
    plain();
  }

  static void locked() {
    entered++;
    synchronized (LOCK) {
      locked();
    }
  }

  static void cleaning() {
    entered++;
    try {
      cleaning();
    } finally {
      cleanedUp++;
    }
  }

  static void catching() {
    entered++;
    try {
      catching();
    } catch (StackOverflowError expected) {
      cleanedUp++;
    }
  }

  static void later() {}
}
