package sample;

/** The argument says who throws: -1 the argument of `super`, 0 the parent, 1 the child. */
public final class Constructors {
  static class Parent {
    Parent(int n, Object other) {
      if (n == 0)
        throw new IllegalStateException("parent");
    }
  }

  static final class Child extends Parent {
    Child(int n) {
      super(argument(n), null);
      if (n == 1)
        throw new IllegalStateException("child");
    }

    Child(long n) {
      this((int) n);
    }

    Child(int n, boolean isNested) {
      super(2, new Parent(n > 1 ? n : 0, isNested ? new double[n + 1][2] : null));
    }
  }

  static int argument(int n) {
    if (n < 0)
      throw new IllegalArgumentException("argument");
    return n;
  }

  public static int direct(int n) {
    new Child(n);
    return n;
  }

  public static int chained(int n) {
    try {
      new Child((long) n);
      return n;
    } catch (IllegalStateException expected) {
      return argument(7);
    }
  }

  public static int nested(int n) {
    new Child(n, n > 2);
    return n;
  }

  public static int capturing(int n) {
    return new Parent(n, null) {
      @Override
      public int hashCode() {
        return n;
      }
    }.hashCode();
  }
}
