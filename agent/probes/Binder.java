package dunlin;

/**
 * Binds the probes' native methods. The JVM prints a warning when those of a class in java.base are
 * bound with no class of the boot loader as the caller.
 */
final class Binder {
  private Binder() {}

  private static boolean run(Class<?> probes) {
    return bind(probes);
  }

  private static native boolean bind(Class<?> probes);
}
