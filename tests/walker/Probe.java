import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Random;
import java.util.function.IntUnaryOperator;

/** Builds random stacks of every kind of call, and hands them to the walker. */
public final class Probe {
  static native void compare();

  static native int corrupt();

  private static final Random RANDOM = new Random(1);
  private static final IntUnaryOperator[] LAMBDAS = {depth
      -> descend(depth),
      Probe::small, depth -> manyArguments(depth, 1, 2, 3, 4, 5, 6, 7, 8.0)};
  private static final MethodHandle HANDLE;
  private static final Method REFLECTED;

  static {
    try {
      MethodType type = MethodType.methodType(int.class, int.class);
      HANDLE = MethodHandles.lookup().findStatic(Probe.class, "descend", type);
      REFLECTED = Probe.class.getDeclaredMethod("descend", int.class);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  private static Runnable atLeaf = () -> {};
  private static long broken;

  interface Shape {
    int visit(int depth);
  }

  static final class First implements Shape {
    @Override
    public int visit(int depth) {
      return descend(depth);
    }
  }

  // Loaded late and deep in a stack, which invalidates the compiled frames waiting there.
  static final class Second implements Shape {
    @Override
    public int visit(int depth) {
      return descend(depth) + 1;
    }
  }

  private static Shape shape = new First();

  static int small(int depth) {
    return smaller(depth) + 1;
  }

  static int smaller(int depth) {
    return descend(depth) + 2;
  }

  static int manyArguments(
      int depth, long a, long b, long c, long d, long e, long f, long g, double h) {
    return descend(depth) + (int) (a + b + c + d + e + f + g + h);
  }

  static int descend(int depth) {
    if (depth == 0) {
      atLeaf.run();
      return 0;
    }
    try {
      switch (RANDOM.nextInt(8)) {
        case 0:
          return (int) HANDLE.invokeExact(depth - 1);
        case 1:
          return (Integer) REFLECTED.invoke(null, depth - 1);
        case 2:
        case 3:
          return shape.visit(depth - 1);
        case 4:
          return small(depth - 1);
        default:
          return LAMBDAS[RANDOM.nextInt(LAMBDAS.length)].applyAsInt(depth - 1);
      }
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  // One long loop, so that it is replaced while it runs.
  static void compareStacks(int count, boolean yielding) {
    Runnable plain = Probe::compare;
    Runnable afterYield = () -> {
      Thread.yield();
      compare();
    };
    Runnable afterInvalidation = () -> {
      shape = new Second();
      compare();
    };
    for (int i = 0; i < count * 40; i++) {
      if (i % 40 != 0) {
        atLeaf = RANDOM::nextBoolean;
      } else {
        atLeaf = i == count * 30 ? afterInvalidation : yielding ? afterYield : plain;
      }
      if (yielding && i % 20000 == 0)
        System.gc();
      descend(1 + RANDOM.nextInt(12));
    }
  }

  static void corruptStacks(int count) {
    atLeaf = RANDOM::nextBoolean;
    for (int i = 0; i < count; i++) {
      atLeaf = RANDOM::nextBoolean;
      for (int warmUp = 0; warmUp < 50; warmUp++) descend(10);
      atLeaf = () -> {
        int marked = corrupt();
        if (marked < 0)
          throw new AssertionError("the signal mask changed");
        broken += marked;
      };
      descend(80);
    }
    System.out.println("marked " + broken);
  }

  public static void main(String[] arguments) throws Exception {
    int count = Integer.parseInt(arguments[1]);
    if (arguments[0].equals("corrupt")) {
      corruptStacks(count);
    } else if (arguments[0].equals("virtual")) {
      Runnable task = () -> compareStacks(count, true);
      ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task))
          .join();
    } else {
      compareStacks(count, false);
    }
  }
}
