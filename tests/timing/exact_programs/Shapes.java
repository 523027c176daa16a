import java.util.function.IntSupplier;

/** Calls each kind of method, as often as its argument says. */
public final class Shapes {
  interface Greeter {
    default void greet() {
      leaf();
    }

    static void create() {}
  }

  static final class Lazy implements Greeter {
    static final int VALUE = leaf();

    synchronized void locksItself() {
      locksItsClass();
    }

    static synchronized void locksItsClass() {}
  }

  static final class Broken { static final int VALUE = 1 / leaf(); }

  private Shapes() {}

  public static void main(String[] args) {
    Lazy lazy = new Lazy();
    try {
      Work.sink = Broken.VALUE;
    } catch (ExceptionInInitializerError expected) {
      leaf();
    }
    IntSupplier lambda = () -> leaf();
    IntSupplier reference = Shapes::referenced;
    for (int i = Integer.parseInt(args[0]); i > 0; i--) {
      add(1);
      add(1L);
      add("1", 2.0);
      lambda.getAsInt();
      reference.getAsInt();
      lazy.locksItself();
      lazy.greet();
      Greeter.create();
      fibonacci(3);
      isEven(2);
    }
  }

  static int add(int value) {
    return value;
  }

  static long add(long value) {
    return add((int) value);
  }

  static double add(String text, double value) {
    return add((long) text.length()) + value;
  }

  static int referenced() {
    return 0;
  }

  static int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }

  static boolean isEven(int n) {
    return n == 0 || isOdd(n - 1);
  }

  static boolean isOdd(int n) {
    return n != 0 && isEven(n - 1);
  }

  static int leaf() {
    return 0;
  }
}
