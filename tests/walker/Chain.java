import java.lang.management.ManagementFactory;

/**
 * Spends its time entering and leaving tiny methods, each of which has only one possible caller. So
 * a sample that skips or invents a frame shows, at whatever instruction it was taken.
 */
public final class Chain {
  interface Link {
    long step4(long value);
  }

  static final class A implements Link {
    @Override
    public long step4(long value) {
      return step5(value);
    }
  }

  static final class B implements Link {
    @Override
    public long step4(long value) {
      return step5(value) + 1;
    }
  }

  static final class C implements Link {
    @Override
    public long step4(long value) {
      return step5(value) + 2;
    }
  }

  private static final Link[] LINKS = {new A(), new B(), new C()};
  private static final RuntimeException THROWN = new RuntimeException();
  private static final int[] CELLS = new int[64];

  static long step1(long value) {
    try {
      return step2(value, 1, 2, 3, 4, 5, 6, 7) + 1;
    } catch (RuntimeException e) {
      return value + 1;
    }
  }

  static long step2(long value, long a, long b, long c, long d, long e, long f, long g) {
    return step3(value) + a + b + c + d + e + f + g;
  }

  static synchronized long step3(long value) {
    return LINKS[(int) (value & 0xff) % 3].step4(value);
  }

  static long step5(long value) {
    if ((value & 0x3f) == 0)
      throw THROWN;
    System.arraycopy(CELLS, 0, CELLS, 8, (int) value & 31);
    return value * 31;
  }

  static long step0(long sum) {
    for (int i = 0; i < 20000; i++) sum += step1(i);
    return sum;
  }

  public static void main(String[] arguments) {
    long sum = 0;
    long end = Long.parseLong(arguments[0]) * 1000000;
    while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < end) sum = step0(sum);
    System.out.println("sum " + sum);
  }
}
