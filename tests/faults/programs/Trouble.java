/** The functions of trouble.c. */
final class Trouble {
  static {
    System.loadLibrary("trouble");
  }

  private Trouble() {}

  /** Creates POSIX timers until it has this many or one is refused. Returns how many it has. */
  static native int takeTimers(int most);

  static native void releaseTimers();

  /** Installs a handler that counts ticks. Loading the library as an agent does so for SIGPROF. */
  static native void takeSignal(int number);

  /** Has the kernel send SIGPROF for every 10 ms of the process's CPU time, or stops that. */
  static native void tick(boolean on);

  static native int ticks();

  /** Runs a native thread "deaf", which spins, blocks real-time signals and spins again. */
  static native void runDeafThread(int milliseconds);

  /** Runs a native thread "relay", which spins, and whose successor starts as it ends. */
  static native void runRelay(int threads, int milliseconds);

  /** Runs a native thread that attaches under the name, detaches, sleeps and then spins. */
  static native void runDetaching(String name, int milliseconds);
}
