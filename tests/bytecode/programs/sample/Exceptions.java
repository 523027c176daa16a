package sample;

/** Ways to leave a method. A negative argument throws. */
public final class Exceptions {
  private static final Object LOCK = new Object();

  private static int check(int n) {
    if (n < 0)
      throw new IllegalArgumentException("negative");
    return n;
  }

  public static int returns(int n) {
    return n;
  }

  public static int passes(int n) {
    return check(n) + 1;
  }

  public static int catchesOwn(int n) {
    try {
      throw new IllegalStateException();
    } catch (IllegalStateException expected) {
      return check(1);
    }
  }

  public static int catches(int n) {
    try {
      return check(n);
    } catch (IllegalStateException | IllegalArgumentException expected) {
      return check(expected.getMessage().length());
    }
  }

  public static int finallyInSynchronized(int n) {
    synchronized (LOCK) {
      try {
        return check(n);
      } finally {
        check(1);
      }
    }
  }

  public static synchronized int nestedMonitors(int n) {
    int sum = 0;
    for (int i = 0; i < 2; i++) {
      try {
        synchronized (LOCK) {
          synchronized (Exceptions.LOCK.getClass()) {
            sum += check(n - i);
          }
        }
      } catch (IllegalArgumentException expected) {
        sum += Thread.holdsLock(LOCK) ? 1000 : 100;
      }
    }
    return sum;
  }
}
