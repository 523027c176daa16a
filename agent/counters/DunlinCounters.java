package java.lang;

/** What Throwable's constructors call; see agent/bytecode/probe_class.h. */
final class DunlinCounters {
  private DunlinCounters() {}

  // Only the class is passed on, so that the JIT may still keep the exception off the heap.
  static void created(Throwable exception) {
    onCreated(exception.getClass());
  }

  private static native void onCreated(Class<?> type);
}
