package service;

/** Allocates for two milliseconds. ChurningShop defines it again and again under new names. */
public final class TemplateJob implements Runnable {
  private static final long NANOS = 2_000_000;

  private static volatile Object escaped;

  @Override
  public void run() {
    for (long start = System.nanoTime(); System.nanoTime() - start < NANOS;) {
      escaped = Long.toString(start);
    }
  }
}
