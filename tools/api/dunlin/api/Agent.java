package dunlin.api;

/**
 * The binding to the agent, which knows this class, its field {@code version} and its native
 * methods by name; see agent/api/natives.h.
 */
final class Agent {
  /** The id of whatever is past a limit. */
  static final int OVERFLOW = 1;

  private static final Class<?> VIRTUAL_THREAD = virtualThreadClass();

  // Of the native methods that are bound. It has no initialiser, which could undo the write of an
  // agent that is attached just then.
  private static volatile int version;

  static {
    try {
      version = connect();
    } catch (UnsatisfiedLinkError noAgent) {
      // One that is attached later finds this class.
    }
  }

  private Agent() {}

  static boolean isPresent() {
    return version >= 1;
  }

  private static Class<?> virtualThreadClass() {
    try {
      return Class.forName("java.lang.VirtualThread", false, Agent.class.getClassLoader());
    } catch (ClassNotFoundException beforeJava21) {
      return null;
    }
  }

  /** The calling thread's id if it is virtual, or else 0. */
  static long virtualThread() {
    if (VIRTUAL_THREAD == null)
      return 0;
    Thread thread = Thread.currentThread();
    return thread.getClass() == VIRTUAL_THREAD ? thread.getId() : 0;
  }

  private static native int connect();

  static native int spanId(String name);

  static native int labelId(String key, String value);

  static native int counterId(String name);

  static native long begin(long virtualThread, int name);

  static native long beginDetached(long virtualThread, int name);

  static native void end(long virtualThread, long span);

  static native long current(long virtualThread);

  static native long enter(long virtualThread, long span);

  static native void leave(long virtualThread, long previousSpan);

  static native void trace(long span, String traceId, long spanId);

  static native void label(long span, int label);

  static native void count(int counter, long amount);
}
