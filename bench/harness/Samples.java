package harness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/**
 * What a profiler recorded, in one form for all three.
 *
 * @param cpu samples by stack, root first
 * @param allocated bytes by the method that allocated them
 * @param lost what it says it lost; NaN for async-profiler, whose file does not say
 */
record Samples(Map<List<String>, Long> cpu, Map<String, Double> allocated, double allocationSamples,
    double lost) {
  static final double CPU_INTERVAL_SECONDS = 0.01;

  /** Reads what a JVM that ran in the folder left there. */
  static Samples read(Setup setup, Profiler profiler, Path folder)
      throws IOException, InterruptedException {
    return profiler == Profiler.DUNLIN ? ofDunlin(setup, folder) : ofJfr(profiler, folder);
  }

  private static Samples ofDunlin(Setup setup, Path folder)
      throws IOException, InterruptedException {
    DunlinInfo info = new DunlinInfo(setup, folder.resolve(Profiler.OUTPUT));
    Map<List<String>, Long> cpu = new HashMap<>();
    if (info.isRecorded("cpu")) {
      Facts.exported(setup, folder, "--event", "cpu")
          .numbers()
          .forEach((stack, count) -> cpu.put(List.of(stack.split(";")), count.longValue()));
    }
    if (!info.isRecorded("alloc"))
      return new Samples(cpu, Map.of(), 0, info.lost());
    Map<String, Double> allocated = new HashMap<>();
    Facts
        .exported(setup, folder, "--event", "alloc", "--frames", "2") // the method and the class
        .numbers()
        .forEach((stack, bytes) -> allocated.merge(stack.split(";")[0], bytes, Double::sum));
    return new Samples(cpu, allocated, info.number("alloc.samples"), info.lost());
  }

  private static Samples ofJfr(Profiler profiler, Path folder) throws IOException {
    Function<RecordedFrame, String> name = frame -> nameOf(profiler, frame);
    double lost = profiler == Profiler.JFR ? 0 : Double.NaN;
    Map<List<String>, Long> cpu = new HashMap<>();
    Map<String, Double> allocated = new HashMap<>();
    long allocationSamples = 0;
    try (RecordingFile recording = new RecordingFile(folder.resolve(Profiler.JFR_FILE))) {
      while (recording.hasMoreEvents()) {
        RecordedEvent event = recording.readEvent();
        String type = event.getEventType().getName();
        if (type.equals("jdk.ExecutionSample")) {
          cpu.merge(frames(event).reversed().stream().map(name).toList(), 1L, Long::sum);
        } else if (type.startsWith("jdk.ObjectAllocation")) {
          String site = frames(event).stream().findFirst().map(name).orElse("");
          allocated.merge(site, (double) weightOf(event), Double::sum);
          allocationSamples++;
        } else if (type.equals("jdk.DataLoss")) {
          lost++;
        }
      }
    }
    return new Samples(cpu, allocated, allocationSamples, lost);
  }

  // As `jfr view` and async-profiler's converter weigh them.
  private static long weightOf(RecordedEvent event) {
    return event.getLong(event.hasField("weight") ? "weight"
            : event.hasField("tlabSize")          ? "tlabSize"
                                                  : "allocationSize");
  }

  private static List<RecordedFrame> frames(RecordedEvent event) {
    RecordedStackTrace stack = event.getStackTrace();
    return stack == null ? List.of() : stack.getFrames();
  }

  private static String nameOf(Profiler profiler, RecordedFrame frame) {
    String holder = frame.getMethod().getType().getName();
    String name = frame.getMethod().getName();
    // To async-profiler, the "class" of a native frame is its library.
    boolean isJava = profiler == Profiler.JFR
        || List.of("Interpreted", "JIT compiled", "Inlined", "C1 compiled")
               .contains(frame.getType());
    return isJava && !holder.isEmpty() ? holder + "." + name : name;
  }
}
