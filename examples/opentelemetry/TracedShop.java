import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * A service that is traced with OpenTelemetry, and names Dunlin in one line. Each request begins on
 * the main thread and ends in a pool. One in a hundred is slow.
 */
@SuppressWarnings("try")
public final class TracedShop {
  private static volatile long sink;

  private final Tracer tracer;
  private final ExecutorService pool = Context.taskWrapping(Executors.newFixedThreadPool(2));

  private TracedShop(Tracer tracer) {
    this.tracer = tracer;
  }

  public static void main(String[] args) {
    try (SdkTracerProvider tracing = SdkTracerProvider.builder()
                                         .addSpanProcessor(DunlinBridge.install())
                                         .addSpanProcessor(SimpleSpanProcessor.create(new Log()))
                                         .build()) {
      TracedShop shop = new TracedShop(tracing.get("shop"));
      for (int order = 1; order <= 300; order++) shop.checkOut(order).join();
      shop.pool.shutdown();
    }
  }

  private CompletableFuture<Void> checkOut(int order) {
    Span request = tracer.spanBuilder("POST /checkout").startSpan();
    try (Scope scope = request.makeCurrent()) {
      return CompletableFuture.runAsync(() -> price(order), pool)
          .whenComplete((result, failure) -> request.end());
    }
  }

  private void price(int order) {
    Span span = tracer.spanBuilder("price").setAttribute("order", order).startSpan();
    try (Scope scope = span.makeCurrent()) {
      if (order % 100 == 0)
        rebuildPriceList();
    } finally {
      span.end();
    }
  }

  private static void rebuildPriceList() {
    long x = sink | 1;
    for (int i = 0; i < 30_000_000; i++) x = (x ^ x >>> 7) * 0x9E3779B97F4A7C15L;
    sink = x;
  }

  /** Stands in for the tracing back end. */
  private static final class Log implements SpanExporter {
    @Override
    public CompletableResultCode export(Collection<SpanData> spans) {
      for (SpanData span : spans) {
        long micros = (span.getEndEpochNanos() - span.getStartEpochNanos()) / 1000;
        System.out.println(span.getTraceId() + " " + span.getSpanId() + " " + micros + " us "
            + span.getName() + " " + span.getAttributes());
      }
      return CompletableResultCode.ofSuccess();
    }

    @Override
    public CompletableResultCode flush() {
      return CompletableResultCode.ofSuccess();
    }

    @Override
    public CompletableResultCode shutdown() {
      return CompletableResultCode.ofSuccess();
    }
  }
}
