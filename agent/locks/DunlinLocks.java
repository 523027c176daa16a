package java.lang;

/**
 * What the queued paths of java.util.concurrent's locks call; see agent/bytecode/probe_class.h.
 * Nothing here allocates or locks, and it goes no deeper into the stack than parking does.
 */
public final class DunlinLocks {
  /** The latest token that could not be given to {@code end}. */
  public static volatile long abandoned;

  private DunlinLocks() {}

  public static long begin(Object synchronizer, Object node) {
    return onBegin(
        synchronizer, synchronizer.getClass(), node != null, Thread.currentThread(), abandoned);
  }

  public static native void end(long token);

  private static native long onBegin(
      Object synchronizer, Class<?> type, boolean hasNode, Thread thread, long abandoned);
}
