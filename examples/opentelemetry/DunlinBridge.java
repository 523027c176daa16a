import dunlin.api.Dunlin;
import dunlin.api.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextStorage;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.ReadWriteSpan;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SpanProcessor;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Gives each span that OpenTelemetry records a twin in Dunlin, with the same name and ids. A thread
 * is in the twin while the span is in its current context.
 *
 * <pre>{@code
 * SdkTracerProvider.builder().addSpanProcessor(DunlinBridge.install())
 * }</pre>
 */
public final class DunlinBridge implements SpanProcessor {
  private final Map<SpanContext, Span> twins = new ConcurrentHashMap<>();

  private DunlinBridge() {}

  /** Call this before any use of a {@link Context}: OpenTelemetry takes no wrapper after that. */
  public static DunlinBridge install() {
    DunlinBridge bridge = new DunlinBridge();
    ContextStorage.addWrapper(bridge::following);
    return bridge;
  }

  private ContextStorage following(ContextStorage storage) {
    return new ContextStorage() {
      @Override
      public Scope attach(Context context) {
        Scope inContext = storage.attach(context);
        Scope inTwin = enterTwin(context);
        return () -> {
          inTwin.close();
          inContext.close();
        };
      }

      @Override
      public Context current() {
        return storage.current();
      }

      @Override
      public Context root() {
        return storage.root();
      }
    };
  }

  private Scope enterTwin(Context context) {
    Span twin = twins.get(io.opentelemetry.api.trace.Span.fromContext(context).getSpanContext());
    return twin == null ? Scope.noop() : twin.enter()::close;
  }

  @Override
  @SuppressWarnings("try")
  public void onStart(Context parent, ReadWriteSpan span) {
    SpanContext ids = span.getSpanContext();
    try (Scope inParent = enterTwin(parent)) {
      twins.put(ids, Dunlin.detachedSpan(span.getName()).trace(ids.getTraceId(), ids.getSpanId()));
    }
  }

  @Override
  public void onEnd(ReadableSpan span) {
    Span twin = twins.remove(span.getSpanContext());
    if (twin != null)
      twin.close();
  }

  @Override
  public boolean isStartRequired() {
    return true;
  }

  @Override
  public boolean isEndRequired() {
    return true;
  }
}
