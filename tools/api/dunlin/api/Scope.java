package dunlin.api;

import java.util.Arrays;

/** A thread's stay in a span, from {@link Span#enter}. */
public final class Scope implements AutoCloseable {
  // A thread's one list: how many scopes it has open, its last serial number, and those of the open
  // scopes. Arrays keep no class loader alive.
  private static final ThreadLocal<long[][]> OPEN = new ThreadLocal<>();
  private static final int COUNT = 0, LAST_SERIAL = 1;
  // Scopes that are never closed must not fill the heap. Deeper ones are known by their depth
  // alone.
  private static final int LONGEST_LIST = 1024;

  private long[][] open; // null once closed, or if there is no span
  private long depth;
  private long serial;
  private long previousSpan;

  Scope(long span) {
    if (span == 0)
      return;
    open = OPEN.get();
    if (open == null)
      OPEN.set(open = new long[][] {new long[4]});
    long[] list = open[0];
    depth = ++list[COUNT];
    serial = ++list[LAST_SERIAL];
    if (place() < LONGEST_LIST) {
      if (place() >= list.length)
        open[0] = list = Arrays.copyOf(list, 2 * (int) place());
      list[(int) place()] = serial;
    }
    previousSpan = Agent.enter(Agent.virtualThread(), span);
  }

  private long place() {
    return LAST_SERIAL + depth;
  }

  /**
   * Puts the thread back in the span that it was in before, unless that has ended, and also closes
   * the scopes inside this one. It ends no span. A second call, or one from another thread, is
   * ignored.
   */
  @Override
  public void close() {
    leave(); // see Span.close
  }

  private void leave() {
    if (open == null || open != OPEN.get())
      return;
    long[] list = open[0];
    if (depth <= list[COUNT] && (place() >= list.length || list[(int) place()] == serial)) {
      list[COUNT] = depth - 1;
      Agent.leave(Agent.virtualThread(), previousSpan);
    }
    open = null;
  }
}
