/** The functions of leaky.c. */
final class Leaky {
  static {
    System.loadLibrary("leaky");
  }

  private Leaky() {}

  /** Calls malloc, fills the blocks and never frees them. */
  static native void leak(int count, int size);

  /** Calls malloc for all, and then frees all. */
  static native void churn(int count, int size);

  /** Calls malloc and keeps the blocks for {@link #freeHeld}. */
  static native void hold(int count, int size);

  /** Frees them on a thread of its own. */
  static native void freeHeld();

  /** Leaks 1,024 bytes by each of the ways to allocate, and frees as many. */
  static native void useEveryForm();

  /** Frees a block where no hook sees it, and gets its address again. */
  static native void freeUnseen();

  /** Reserves, commits, touches, moves and unmaps. */
  static native void map();

  /** Leaks a block of 8 MiB, and touches a quarter of it. */
  static native void leakLarge();

  /** Leaks 1,024 bytes each from threads and handlers where a hook has a hard time. */
  static native void leakInTightSpots();

  /** Calls malloc from so many different stacks, and frees the blocks or not. */
  static native void wander(int stacks, boolean frees);

  /** Starts threads, which allocate, map and load `plugin` until {@link #stopThreads}. */
  static native void startThreads(String plugin);

  static native void stopThreads();

  /** Loads a build of plugin.c, has it leak 1,024 bytes, unloads it, and returns where it was. */
  static native long runPlugin(String file);

  /** Loads own_allocator.c so that it uses its own malloc, and runs it. */
  static native void bindDeeply();

  /** Forks a child that allocates and calls exit(7), and returns its exit status. */
  static native int forkAndExit();

  static native int processId();
}
