package dunlin.api;

import java.util.concurrent.Callable;

/**
 * A request, or a part of one. Its length enters the histogram of its name, and the samples of the
 * threads that are in it count for it.
 *
 * <p>Any thread may use a span. Once it has ended, or if it began while nothing was recording, its
 * methods have no effect. Several objects may stand for one span.
 */
public final class Span implements AutoCloseable {
  private final long handle; // 0 for none

  Span(long handle) {
    this.handle = handle;
  }

  /**
   * Sets the id by which a tracer or a log knows this request.
   *
   * @param traceId up to 64 characters of printable ASCII; others become {@code ?}. With null, the
   *     call is ignored
   * @return this span
   */
  public Span trace(String traceId) {
    return trace(traceId, 0);
  }

  /**
   * Sets the trace's id, and this span's id within the trace.
   *
   * @param traceId as for {@link #trace(String)}
   * @param spanId any 64 bits, or 0 for none
   * @return this span
   */
  public Span trace(String traceId, long spanId) {
    if (handle != 0 && traceId != null)
      Agent.trace(handle, traceId, spanId);
    return this;
  }

  /**
   * Sets the trace's id, and this span's id as W3C Trace Context writes it.
   *
   * @param traceId as for {@link #trace(String)}
   * @param spanId up to 16 hexadecimal digits; anything else is none
   * @return this span
   */
  public Span trace(String traceId, String spanId) {
    return handle == 0 ? this : trace(traceId, fromHex(spanId));
  }

  private static long fromHex(String digits) {
    if (digits == null || digits.length() > 16)
      return 0;
    long value = 0;
    for (int i = 0; i < digits.length(); i++) {
      int digit = digits.charAt(i) < 128 ? Character.digit(digits.charAt(i), 16) : -1;
      if (digit < 0)
        return 0;
      value = value << 4 | digit;
    }
    return value;
  }

  /**
   * Sets a label, in place of any with the same key. A span keeps 8 labels. A process may use 4,096
   * pairs of key and value, and further ones become {@code [overflow]}, so a value that is new for
   * each request belongs in {@link #trace(String)}.
   *
   * @param key cut at 128 bytes of UTF-8. With null or an empty key, the call is ignored
   * @param value cut likewise. With null, the call is ignored
   * @return this span
   */
  public Span label(String key, String value) {
    if (handle != 0 && key != null && !key.isEmpty() && value != null)
      Agent.label(handle, Ids.ofLabel(key, value));
    return this;
  }

  /**
   * Makes this the calling thread's current span, until the scope is closed. Any number of threads
   * may be in a span at once.
   *
   * @return the scope, to be closed on the same thread
   */
  public Scope enter() {
    return new Scope(handle);
  }

  /**
   * Hands this span to whichever thread will run a task.
   *
   * @param task the work
   * @return a task that does it in this span; {@code task} itself if that is null or there is no
   *     span
   */
  public Runnable wrap(Runnable task) {
    if (handle == 0 || task == null)
      return task;
    return () -> {
      Scope scope = enter();
      try {
        task.run();
      } finally {
        scope.close();
      }
    };
  }

  /**
   * Hands this span to whichever thread will call a task.
   *
   * @param <T> the result's type
   * @param task the work
   * @return a task that does it in this span; {@code task} itself if that is null or there is no
   *     span
   */
  public <T> Callable<T> wrap(Callable<T> task) {
    if (handle == 0 || task == null)
      return task;
    return () -> {
      Scope scope = enter();
      try {
        return task.call();
      } finally {
        scope.close();
      }
    };
  }

  /**
   * Ends the span. Spans may be closed in any order, on any thread, and more than once. One that
   * comes from the agent's option {@code span} ends only with its method's call.
   */
  @Override
  public void close() {
    // Where it has never run, as in the handler of try-with-resources, C2 inlines no more than six
    // bytes of code. A call that stayed there would keep the span on the heap.
    end();
  }

  private void end() {
    if (handle != 0)
      Agent.end(Agent.virtualThread(), handle);
  }
}
