package harness;

/** The most that Dunlin should take, as a ratio to a peer. */
enum Target {
  HANDLER_MEDIAN("Median handler time", Profiler.ASYNC_PROFILER, 0.25),
  HANDLER_P99("p99 of handler time", Profiler.ASYNC_PROFILER, 0.25),
  TIMED_CALL("A timed call", Profiler.JFR, 0.45),
  ALLOCATION_SAMPLE("An allocation sample", Profiler.ASYNC_PROFILER, 0.5),
  START_UP("Start-up added", Profiler.ASYNC_PROFILER, 0.1),
  DISK("Bytes on disk", Profiler.ASYNC_PROFILER, 0.25),
  MEMORY("Memory added to a small program", Profiler.ASYNC_PROFILER, 0.5);

  /** At the defaults, on every workload. */
  static final double SLOWDOWN = 0.005;

  private final String label;
  final Profiler peer;
  final double ratio;

  Target(String label, Profiler peer, double ratio) {
    this.label = label;
    this.peer = peer;
    this.ratio = ratio;
  }

  @Override
  public String toString() {
    return label + ", against " + peer;
  }
}
