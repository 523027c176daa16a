package harness;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Counts CPU samples whose stack is broken or unknown, by one rule for all profilers: a whole
 * stack starts at a place where these workloads' threads start, and has no unknown frame.
 */
final class StackTally {
  private static final String NOT_SAMPLED = "[unknown: not sampled]";

  private static final Pattern THREAD_ROOT = Pattern.compile(String.join("|",
      // The workloads, and the JDK's subclasses of Thread.
      "(workloads|service)\\.\\w+\\.main", "java.lang.Thread.run",
      "jdk.internal.misc.InnocuousThread.run", "java.lang.ref.Reference\\$ReferenceHandler.run",
      "java.lang.ref.Finalizer\\$FinalizerThread.run", "java.util.TimerThread.run",
      "java.util.logging.LogManager\\$Cleaner.run", "java.util.concurrent.ForkJoinWorkerThread.run",
      "org.apache.lucene.index.ConcurrentMergeScheduler\\$MergeThread.run",
      // A virtual thread.
      "jdk.internal.vm.Continuation.enter(Special)?",
      // What the JVM calls before and after a thread's main method.
      "java.lang.System.initPhase\\d", "sun.launcher.LauncherHelper.checkAndLoadMain",
      "jdk.jfr.internal.dcmd.AbstractDCmd.execute", "java.lang.Thread.exit",
      "java.lang.Shutdown.shutdown",
      // Native threads.
      "_start", "_*clone3?", "start_thread", "thread_native_entry", "ThreadJavaMain"));
  // A stripped C library has no names for the two frames that start a thread.
  private static final Pattern NAMELESS_LIBC = Pattern.compile("(.*/)?\\[?libc\\.so.*");
  private static final Pattern UNKNOWN = Pattern.compile(
      "\\[(unknown|truncated|overflow).*|unknown(_\\w+)?|break_\\w+|not_walkable_\\w+|jvmtiError");

  private final Map<String, Long> brokenBy = new HashMap<>();
  private long sampled;

  StackTally(Samples samples) {
    samples.cpu().forEach(this::add);
  }

  long sampled() {
    return sampled;
  }

  double brokenShare() {
    return brokenBy.values().stream().mapToDouble(Long::doubleValue).sum() / sampled;
  }

  /** The most common faults, so that a reader can check the verdicts. */
  static String commonFaults(List<StackTally> tallies) {
    Map<String, Long> all = new HashMap<>();
    for (StackTally tally : tallies) tally.brokenBy.forEach((k, v) -> all.merge(k, v, Long::sum));
    if (all.isEmpty())
      return "none";
    return all.entrySet()
        .stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(4)
        .map(fault -> fault.getKey() + " (" + fault.getValue() + ")")
        .collect(Collectors.joining(", "));
  }

  private void add(List<String> rootFirst, long count) {
    if (rootFirst.contains(NOT_SAMPLED))
      return;
    sampled += count;
    faultOf(rootFirst).ifPresent(fault -> brokenBy.merge(fault, count, Long::sum));
  }

  private static Optional<String> faultOf(List<String> rootFirst) {
    String root = rootFirst.stream()
                      .dropWhile(NAMELESS_LIBC.asMatchPredicate())
                      .findFirst()
                      .orElse("no root");
    return rootFirst.stream()
        .filter(UNKNOWN.asMatchPredicate())
        .findFirst()
        .or(() -> THREAD_ROOT.matcher(root).matches() ? Optional.empty() : Optional.of(root));
  }
}
