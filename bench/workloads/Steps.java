package workloads;

import java.util.Arrays;

/** Repeats a workload's step for ever, or for a count. */
public final class Steps {
  public static final String FOR_EVER = "for-ever";

  private Steps() {}

  /** After a count, prints "seconds" for all the steps and "p99" for one. */
  public static void repeat(String amount, Runnable step) {
    while (amount.equals(FOR_EVER)) step.run();
    long[] nanos = new long[Integer.parseInt(amount)];
    long start = System.nanoTime();
    long now = start;
    for (int i = 0; i < nanos.length; i++) {
      long before = now;
      step.run();
      now = System.nanoTime();
      nanos[i] = now - before;
    }
    Arrays.sort(nanos);
    System.out.println("seconds " + (now - start) / 1e9);
    System.out.println("p99 " + nanos[(int) Math.ceil(nanos.length * 0.99) - 1] / 1e9);
  }
}
