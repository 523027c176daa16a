package harness;

import java.io.IOException;
import java.nio.file.Path;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordingFile;

/** The ways to time every call of a class's methods. */
enum MethodTimer {
  DUNLIN("Dunlin", Profiler.DUNLIN),
  DUNLIN_BOTH("Dunlin, clock=both", Profiler.DUNLIN),
  DUNLIN_SPAN("Dunlin, span", Profiler.DUNLIN),
  JFR("JFR", Profiler.JFR),
  ASYNC_PROFILER("async-profiler", Profiler.ASYNC_PROFILER);

  private static final String COLLAPSED_FILE = Profiler.OUTPUT + "/profile.collapsed";

  private final String label;
  private final Profiler profiler;

  MethodTimer(String label, Profiler profiler) {
    this.label = label;
    this.profiler = profiler;
  }

  Path newFolder(Setup setup) throws IOException {
    return profiler.newFolder(setup, "timing");
  }

  String flag(Setup setup, String type) {
    if (this == JFR)
      return "-XX:StartFlightRecording:method-timing=" + type + ",filename=" + Profiler.JFR_FILE;
    if (this == ASYNC_PROFILER) {
      return "-agentpath:" + setup.library(Profiler.ASYNC_LIBRARY) + "=start,trace=" + type
          + ".*,collapsed,dot,file=" + COLLAPSED_FILE;
    }
    if (this == DUNLIN_SPAN)
      return Profiler.dunlinFlag(setup, "span=" + type + ".*");
    return Profiler.dunlinFlag(
        setup, "time=" + type + ".*", this == DUNLIN ? "clock=wall" : "clock=both");
  }

  /** The calls that it saw of `package.Class.method`, in the JVM that ran in the folder. */
  long calls(Setup setup, Path folder, String method) throws IOException, InterruptedException {
    if (this == JFR)
      return invocations(folder.resolve(Profiler.JFR_FILE), method);
    return stacks(setup, folder)
        .numbers()
        .entrySet()
        .stream()
        .filter(stack -> stack.getKey().endsWith(method))
        .mapToLong(stack -> stack.getValue().longValue())
        .sum();
  }

  private Facts stacks(Setup setup, Path folder) throws IOException, InterruptedException {
    if (this == ASYNC_PROFILER)
      return Facts.read(folder.resolve(COLLAPSED_FILE));
    if (this == DUNLIN_SPAN)
      return Facts.exported(setup, folder, "--event", "span", "--value", "count");
    return Facts.ofTiming(setup, folder, "calls", "*");
  }

  // Each chunk has the count so far.
  private static long invocations(Path file, String name) throws IOException {
    long most = 0;
    for (RecordedEvent event : RecordingFile.readAllEvents(file)) {
      if (!event.getEventType().getName().equals("jdk.MethodTiming"))
        continue;
      RecordedMethod method = event.getValue("method");
      if (name.equals(method.getType().getName() + "." + method.getName()))
        most = Math.max(most, event.getLong("invocations"));
    }
    return most;
  }

  @Override
  public String toString() {
    return label;
  }
}
