import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmc.common.IMCFrame;
import org.openjdk.jmc.common.IMCMethod;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.IMCThread;
import org.openjdk.jmc.common.IMCType;
import org.openjdk.jmc.common.item.IAccessorKey;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IType;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.CouldNotLoadRecordingException;
import org.openjdk.jmc.flightrecorder.JfrAttributes;
import org.openjdk.jmc.flightrecorder.internal.EventArray;
import org.openjdk.jmc.flightrecorder.internal.FlightRecordingLoader;

/** Reads with the parser of JDK Mission Control. */
final class JmcReader {
  private JmcReader() {}

  static List<Event> read(Path file)
      throws IOException, CouldNotLoadRecordingException, ReflectiveOperationException {
    List<Event> events = new ArrayList<>();
    // JfrLoaderToolkit does the same, but needs a library for compressed files.
    try (InputStream input = Files.newInputStream(file)) {
      for (EventArray items : FlightRecordingLoader.loadStream(input, false, false).getArrays()) {
        for (IItem item : items.getEvents()) events.add(convert(items.getType(), item));
      }
    }
    return events;
  }

  private static Event convert(IType<IItem> type, IItem item) throws ReflectiveOperationException {
    IMCThread thread = (IMCThread) first(type, item, Readers.THREAD_FIELDS);
    Object detail = first(type, item, Readers.DETAIL_FIELDS);
    IMCStackTrace stack = (IMCStackTrace) first(type, item, List.of("stackTrace"));
    IQuantity start = JfrAttributes.START_TIME.getAccessor(type).getMember(item);
    IQuantity bytes = (IQuantity) first(type, item, List.of("weight"));
    IQuantity time = (IQuantity) first(type, item, List.of("timeSpan", "duration"));
    IQuantity samples = (IQuantity) first(type, item, List.of("samples"));
    long amount = time == null ? 0 : time.clampedLongValueIn(UnitLookup.NANOSECOND);
    return new Event(type.getIdentifier(), start.clampedLongValueIn(UnitLookup.EPOCH_NS),
        bytes == null ? amount : bytes.clampedLongValueIn(UnitLookup.BYTE),
        samples == null ? 1 : samples.longValue(), thread == null ? "" : thread.getThreadName(),
        thread == null ? 0 : tid(thread),
        detail instanceof IMCType named ? named.getFullName() : String.valueOf(detail),
        stack != null && stack.getTruncationState().isTruncated(),
        stack == null ? "" : Event.stack(stack.getFrames(), JmcReader::frame));
  }

  private static Object first(IType<IItem> type, IItem item, List<String> fields) {
    for (String field : fields) {
      for (IAccessorKey<?> key : type.getAccessorKeys().keySet()) {
        if (key.getIdentifier().equals(field))
          return type.getAccessor(key).getMember(item);
      }
    }
    return null;
  }

  /** JMC tells threads apart by this id, but has no method that gives it. */
  private static long tid(IMCThread thread) throws ReflectiveOperationException {
    Field field = thread.getClass().getField("osThreadId");
    field.setAccessible(true);
    return ((Number) field.get(thread)).longValue();
  }

  private static String frame(IMCFrame frame) {
    IMCMethod method = frame.getMethod();
    return Event.frame(method.getType().getFullName(), method.getMethodName(),
        method.getFormalDescriptor(), frame.getFrameLineNumber(), frame.getType().getName());
  }
}
