import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import jdk.jfr.consumer.RecordedClass;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;
import org.openjdk.jmc.common.util.MethodToolkit;

/** Reads with the parser that the `jfr` tool uses. */
final class JdkReader {
  private JdkReader() {}

  static List<Event> read(Path file) throws IOException {
    return RecordingFile.readAllEvents(file).stream().map(JdkReader::convert).toList();
  }

  private static Event convert(RecordedEvent event) {
    RecordedThread thread = (RecordedThread) first(event, Readers.THREAD_FIELDS);
    Object detail = first(event, Readers.DETAIL_FIELDS);
    RecordedStackTrace stack = event.getStackTrace();
    long amount = event.getDuration().toNanos();
    if (event.hasField("weight"))
      amount = event.getLong("weight");
    if (event.hasField("timeSpan"))
      amount = event.getDuration("timeSpan").toNanos();
    return new Event(event.getEventType().getName(),
        ChronoUnit.NANOS.between(Instant.EPOCH, event.getStartTime()), amount,
        event.hasField("samples") ? event.getInt("samples") : 1,
        thread == null ? "" : thread.getJavaName(), thread == null ? 0 : thread.getOSThreadId(),
        detail instanceof RecordedClass type ? name(type) : String.valueOf(detail),
        stack != null && stack.isTruncated(),
        stack == null ? "" : Event.stack(stack.getFrames(), JdkReader::frame));
  }

  private static Object first(RecordedEvent event, List<String> fields) {
    for (String field : fields) {
      if (event.hasField(field))
        return event.getValue(field);
    }
    return null;
  }

  private static String name(RecordedClass type) {
    return MethodToolkit.refTypeToBinaryJLS(type.getName());
  }

  private static String frame(RecordedFrame frame) {
    RecordedMethod method = frame.getMethod();
    return Event.frame(name(method.getType()), method.getName(), method.getDescriptor(),
        frame.getLineNumber(), frame.getType());
  }
}
