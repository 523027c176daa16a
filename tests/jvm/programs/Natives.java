/** The functions of natives.c. */
final class Natives {
  static {
    System.loadLibrary("natives");
  }

  private Natives() {}

  static native long threadCpuNanos();

  static native long processCpuNanos();

  /** Adds this thread's CPU clock, as its last act, to {@link #exitedCpuNanos}. */
  static native void readClockAtExit();

  static native long exitedCpuNanos();

  static native long mallocBytes();

  static native int threadId();

  /** Runs the task from two native functions down. */
  static native void callBack(Runnable task);

  /** Sorts with the C library's qsort, which calls back into this library. */
  static native void sort();

  /** Loads a build of plugin.c, runs it, and returns where it was. */
  static native long runPlugin(String path, int rounds, boolean unload);

  /** Starts threads that the JVM does not know, which call malloc until the process ends. */
  static native void startMallocThreads(int count);

  /** Runs the task on a new native thread, which attaches and detaches. */
  static native void runAttached(Runnable task);

  /** Waits in poll until {@link #endPoll}. */
  static native void poll();

  static native void endPoll();

  /** Forks a child that calls exit(7), and returns its exit status. */
  static native int forkAndExit();

  /** Calls the C library's system. */
  static native int system(String command);
}
