package harness;

/** The scoreboard's tables, in order. Each has a plot. */
enum Topic {
  SLOWDOWN("whole-runs", "Slowdown, from whole runs"),
  TAIL("tail", "Added to the p99 of latency"),
  HANDLER("handler", "Time in the signal handler"),
  EVENTS("events", "A timed call and an allocation sample"),
  FOOTPRINT("footprint", "Start-up time and peak resident memory added"),
  DISK("disk", "Bytes on disk"),
  ACCURACY("accuracy", "Errors and broken stacks"),
  LOSSES("losses", "Losses");

  final String plotName;
  final String title;

  Topic(String plotName, String title) {
    this.plotName = plotName;
    this.title = title;
  }
}
