/** Runs statements before super(), as often as its argument says. Every third object is refused. */
public final class Prologues {
  static class Parent {
    Parent(int size) {}
  }

  static final class Child extends Parent {
    final int size;

    Child(int asked) {
      if (asked % 3 == 0)
        throw new IllegalArgumentException();
      int size;
      try {
        size = check(asked);
      } catch (ArithmeticException expected) {
        size = fallBack();
      }
      this.size = size;
      super(size);
      body();
    }
  }

  private Prologues() {}

  public static void main(String[] args) {
    for (int round = Integer.parseInt(args[0]); round > 0; round--) {
      buildUntimed(round);
      later();
    }
  }

  static Child buildUntimed(int size) {
    try {
      return new Child(size);
    } catch (IllegalArgumentException expected) {
      return null;
    }
  }

  static int check(int size) {
    return size / (size % 3 - 1);
  }

  static int fallBack() {
    return 1;
  }

  static void body() {}

  static void later() {}
}
