package java.lang;

/**
 * What timed methods call; see agent/bytecode/probe_class.h. Any method that these call must be
 * named in probes_need, or it would call them in turn.
 */
public final class DunlinProbes {
  private static final Class<?> VIRTUAL_THREAD = virtualThreadClass();
  private static final int ID_PART_BITS = 15;

  private DunlinProbes() {}

  private static Class<?> virtualThreadClass() {
    try {
      return Class.forName("java.lang.VirtualThread", false, null);
    } catch (ClassNotFoundException beforeJava21) {
      return null;
    }
  }

  // Compiled, this is a few loads, where asking JVMTI would double the probes' cost.
  private static long virtualThread() {
    if (VIRTUAL_THREAD == null)
      return 0;
    Thread thread = Thread.currentThread();
    return thread.getClass() == VIRTUAL_THREAD ? thread.getId() : 0;
  }

  public static long enter(int high, int low) {
    return onEnter(virtualThread(), high << ID_PART_BITS | low);
  }

  public static void exit(long token) {
    onExit(virtualThread(), token);
  }

  public static void thrown(long token) {
    onThrown(virtualThread(), token);
  }

  public static void delegating(long token) {
    onDelegating(virtualThread(), token);
  }

  public static void resumed(long token) {
    onResumed(virtualThread(), token);
  }

  /** A timed method that does nothing but call an empty one, whose id is the next. */
  private static void rehearse(int high, int low, int calls) {
    long token = enter(high, low);
    for (int i = 0; i < calls; i++) exit(enter(high, low + 1));
    exit(token);
  }

  private static native long onEnter(long virtualThread, int id);

  private static native void onExit(long virtualThread, long token);

  private static native void onThrown(long virtualThread, long token);

  private static native void onDelegating(long virtualThread, long token);

  private static native void onResumed(long virtualThread, long token);
}
