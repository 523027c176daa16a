package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/**
 * Counts CPU samples whose stack is broken or unknown, by one rule for both profilers: a whole
 * stack starts at a place where these workloads' threads start, and has no unknown frame.
 */
final class StackTally {
  private static final String NOT_SAMPLED = "[unknown: not sampled]";

  private static final Pattern THREAD_ROOT = Pattern.compile(String.join("|",
      // The workloads, and the JDK's subclasses of Thread.
      "workloads.Javac.main", "service.Shop.main", "java.lang.Thread.run",
      "jdk.internal.misc.InnocuousThread.run", "java.lang.ref.Reference\\$ReferenceHandler.run",
      "java.lang.ref.Finalizer\\$FinalizerThread.run", "java.util.TimerThread.run",
      "java.util.logging.LogManager\\$Cleaner.run",
      // What the JVM calls before and after a thread's main method.
      "java.lang.System.initPhase\\d", "sun.launcher.LauncherHelper.checkAndLoadMain",
      "java.lang.Thread.exit", "java.lang.Shutdown.shutdown",
      // Native threads.
      "_start", "_*clone3?", "start_thread", "thread_native_entry", "ThreadJavaMain"));
  // A stripped C library has no names for the two frames that start a thread.
  private static final Pattern NAMELESS_LIBC = Pattern.compile("(.*/)?\\[?libc\\.so.*");
  private static final Pattern UNKNOWN = Pattern.compile(
      "\\[(unknown|truncated|overflow).*|unknown(_\\w+)?|break_\\w+|not_walkable_\\w+|jvmtiError");

  private final Map<String, Long> brokenBy = new HashMap<>();
  private long sampled;
  private long notSampled;

  static StackTally ofCollapsed(Path file) throws IOException {
    StackTally tally = new StackTally();
    for (String line : Files.readAllLines(file)) {
      int space = line.lastIndexOf(' ');
      tally.add(
          List.of(line.substring(0, space).split(";")), Long.parseLong(line.substring(space + 1)));
    }
    return tally;
  }

  static StackTally ofJfr(Path file) throws IOException {
    StackTally tally = new StackTally();
    try (RecordingFile recording = new RecordingFile(file)) {
      while (recording.hasMoreEvents()) {
        RecordedEvent event = recording.readEvent();
        if (!event.getEventType().getName().equals("jdk.ExecutionSample"))
          continue;
        RecordedStackTrace stack = event.getStackTrace();
        List<RecordedFrame> frames = stack == null ? List.of() : stack.getFrames().reversed();
        tally.add(frames.stream().map(StackTally::nameOf).toList(), 1);
      }
    }
    return tally;
  }

  long sampled() {
    return sampled;
  }

  double brokenShare() {
    return brokenBy.values().stream().mapToDouble(Long::doubleValue).sum() / sampled;
  }

  /** CPU time that the profiler accounts for without having seen it, as a share of all. */
  double notSampledShare() {
    return (double) notSampled / (sampled + notSampled);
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

  private static String nameOf(RecordedFrame frame) {
    String holder = frame.getMethod().getType().getName();
    String name = frame.getMethod().getName();
    boolean isJava =
        List.of("Interpreted", "JIT compiled", "Inlined", "C1 compiled").contains(frame.getType());
    return isJava && !holder.isEmpty() ? holder + "." + name : name;
  }

  private void add(List<String> rootFirst, long count) {
    if (rootFirst.contains(NOT_SAMPLED)) {
      notSampled += count;
    } else {
      sampled += count;
      faultOf(rootFirst).ifPresent(fault -> brokenBy.merge(fault, count, Long::sum));
    }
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
