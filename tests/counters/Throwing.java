/** Creates known numbers of exceptions, in every way that hides their site. */
@SuppressWarnings("serial")
final class Throwing {
  static volatile Object escaped;
  private static int made;

  static class Plain extends RuntimeException {}

  static class Stackless extends RuntimeException {
    Stackless() {
      super(null, null, false, false);
    }
  }

  static final class Unfilled extends Exception {
    @Override
    public Throwable fillInStackTrace() {
      return this;
    }
  }

  static final class Delegating extends Stackless {
    Delegating() {
      this(0);
    }

    Delegating(int unused) {}
  }

  static final class Wrapping extends Exception {
    Wrapping() {
      super(new Plain());
    }
  }

  private Throwing() {
    escaped = new Plain();
  }

  static void everyWay() throws ReflectiveOperationException {
    escaped = new Throwable();
    escaped = new Throwable("message");
    escaped = new Throwable("message", null);
    escaped = new Throwable((Throwable) null);
    escaped = new Stackless();
    escaped = new Unfilled();
    escaped = new Delegating();
    escaped = new Wrapping();
    escaped = new Throwing();
    escaped = Plain.class.getDeclaredConstructor().newInstance();
    try {
      escaped = divide(0);
    } catch (ArithmeticException fromJvm) {
      escaped = fromJvm;
    }
  }

  private static int divide(int by) {
    return 1 / by;
  }

  static boolean throwAndCatch() {
    try {
      fail();
      return false;
    } catch (Plain expected) {
      return true;
    }
  }

  private static void fail() {
    throw new Plain();
  }

  /** Gives how many it could create. */
  static int atEndOfStack() {
    made = 0;
    escaped = new Stackless();
    descend();
    return made;
  }

  private static void descend() {
    try {
      descend();
    } catch (StackOverflowError end) {
      escaped = new Stackless();
      made++;
    }
  }

  /** Gives how many it could create. */
  static int untilHeapIsFull() {
    Object[] kept = new Object[1 << 16];
    Object[] ballast = null;
    int count = 0;
    for (int size = 1 << 18; size > 1 << 8; size >>= 5) {
      try {
        for (;;) {
          Object[] more = new Object[size];
          more[0] = ballast;
          ballast = more;
        }
      } catch (OutOfMemoryError full) {
        kept[0] = ballast;
      }
    }
    kept[0] = ballast[0];
    ballast = null;
    try {
      for (;;) {
        kept[2 * count + 1] = new Stackless();
        kept[2 * ++count] = new byte[1024];
      }
    } catch (OutOfMemoryError full) {
      return count;
    }
  }
}
