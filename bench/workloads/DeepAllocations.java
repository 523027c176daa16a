package workloads;

import java.util.SplittableRandom;

/**
 * Handles the given number of requests. Each allocates 4 KiB below about 60 frames, on one of 1,024
 * stacks.
 */
public final class DeepAllocations {
  private static final int LAYERS = 20;
  private static final int FORKS = 5;
  private static final Object[] RECENT = new Object[8];

  private DeepAllocations() {}

  public static void main(String[] args) {
    SplittableRandom random = new SplittableRandom(1);
    for (long left = Long.parseLong(args[0]); left > 0; left--)
      filter(LAYERS, random.nextInt(1 << 2 * FORKS));
  }

  private static void filter(int layers, int route) {
    if (layers > 0) {
      proceed(layers - 1, route);
    } else {
      dispatch(FORKS, route);
    }
  }

  private static void proceed(int layers, int route) {
    filter(layers, route);
  }

  private static void dispatch(int forks, int route) {
    if (forks == 0) {
      for (int i = 0; i < RECENT.length; i++) RECENT[i] = new byte[496];
    } else if ((route & 3) == 0) {
      read(forks, route);
    } else if ((route & 3) == 1) {
      check(forks, route);
    } else if ((route & 3) == 2) {
      convert(forks, route);
    } else {
      write(forks, route);
    }
  }

  private static void read(int forks, int route) {
    step(forks, route);
  }

  private static void check(int forks, int route) {
    step(forks, route);
  }

  private static void convert(int forks, int route) {
    step(forks, route);
  }

  private static void write(int forks, int route) {
    step(forks, route);
  }

  private static void step(int forks, int route) {
    dispatch(forks - 1, route >> 2);
  }
}
