package workloads;

import com.sun.management.ThreadMXBean;
import dunlin.api.Dunlin;
import dunlin.api.Scope;
import dunlin.api.Span;
import java.lang.management.ManagementFactory;

/** Makes the given number of each call of the Java API, after warming up. */
@SuppressWarnings("try")
public final class ApiCalls {
  private static final int BATCHES = 10;
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private static String builtName = new String("span");
  private static long spans;

  private ApiCalls() {}

  public static void main(String[] args) {
    long count = Math.max(1, Long.parseLong(args[0]) / BATCHES);
    measure("span", ApiCalls::span, count);
    measure("span whose name is no constant", ApiCalls::spanOfBuiltName, count);
    measure("span with a trace id and a label", ApiCalls::describedSpan, count);
    measure("detached span, entered once", ApiCalls::detachedSpan, count);
    measure("count", () -> Dunlin.count("count"), count);
    System.out.println("spans " + spans);
  }

  private static void measure(String name, Runnable call, long count) {
    long bestNanos = Long.MAX_VALUE, bestBytes = Long.MAX_VALUE;
    for (int batch = 0; batch < 2 * BATCHES; batch++) {
      long bytes = THREADS.getCurrentThreadAllocatedBytes(), start = System.nanoTime();
      for (long i = 0; i < count; i++) call.run();
      bestNanos = Math.min(bestNanos, System.nanoTime() - start);
      bestBytes = Math.min(bestBytes, THREADS.getCurrentThreadAllocatedBytes() - bytes);
    }
    System.out.println(name + " ns " + (double) bestNanos / count);
    System.out.println(name + " bytes " + (double) bestBytes / count);
  }

  private static void span() {
    try (Span span = Dunlin.span("span")) {
      spans++;
    }
  }

  private static void spanOfBuiltName() {
    try (Span span = Dunlin.span(builtName)) {
      spans++;
    }
  }

  private static void describedSpan() {
    try (Span span = Dunlin.span("span")) {
      span.trace("4bf92f3577b34da6a3ce929d0e0e4736", ++spans).label("plan", "gold");
    }
  }

  private static void detachedSpan() {
    try (Span span = Dunlin.detachedSpan("span"); Scope scope = span.enter()) {
      spans++;
    }
  }
}
