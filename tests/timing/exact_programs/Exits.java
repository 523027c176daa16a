/** Leaves methods in each possible way, as often as its argument says. */
public final class Exits {
  private static final RuntimeException FAILURE = new IllegalStateException();
  private static final Object LOCK = new Object();

  private Exits() {}

  public static void main(String[] args) {
    for (int i = Integer.parseInt(args[0]); i > 0; i--) {
      returns(i);
      catchesItsOwn();
      catchesFromFarBelow();
      catchesUntimed(Exits::raises);
      catchesUntimed(Exits::cleansUpUnderLock);
      catchesUntimed(Exits::throwsAnother);
      returnsFromFinally();
      catchesFromTheJvm(null);
      later();
    }
  }

  static long returns(int way) {
    if (way % 3 == 0)
      return 1;
    synchronized (LOCK) {
      if (way % 3 == 1)
        return 2;
    }
    return 3;
  }

  static void raises() {
    throw FAILURE;
  }

  static void catchesItsOwn() {
    try {
      throw FAILURE;
    } catch (IllegalStateException expected) {
      later();
    }
  }

  static void catchesFromFarBelow() {
    try {
      letsPass();
    } catch (IllegalStateException expected) {
      later();
    }
  }

  static void letsPass() {
    catchesTheWrongType();
  }

  static void catchesTheWrongType() {
    try {
      raises();
    } catch (ArithmeticException never) {
      later();
    }
  }

  static void cleansUpUnderLock() {
    synchronized (LOCK) {
      try {
        raises();
      } finally {
        later();
      }
    }
  }

  static void throwsAnother() {
    try {
      raises();
    } catch (IllegalStateException expected) {
      throw FAILURE;
    }
  }

  @SuppressWarnings("finally")
  static int returnsFromFinally() {
    try {
      raises();
    } finally {
      return 0;
    }
  }

  static void catchesFromTheJvm(int[] none) {
    try {
      dereferences(none);
    } catch (NullPointerException expected) {
      later();
    }
  }

  static int dereferences(int[] array) {
    return array.length;
  }

  static void catchesUntimed(Runnable task) {
    try {
      task.run();
    } catch (IllegalStateException expected) {
      if (Thread.holdsLock(LOCK))
        throw new AssertionError("the lock is still held");
    }
  }

  static void later() {}
}
