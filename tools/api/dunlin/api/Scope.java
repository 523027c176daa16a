package dunlin.api;

/** A thread's stay in a span, from {@link Span#enter}. */
public final class Scope implements AutoCloseable {
  // How many scopes a thread has open. An array keeps no class loader alive.
  private static final ThreadLocal<long[]> OPEN = new ThreadLocal<>();

  private long[] open; // null once closed, or if there is no span
  private long depth;
  private long previousSpan;

  Scope(long span) {
    if (span == 0)
      return;
    open = OPEN.get();
    if (open == null)
      OPEN.set(open = new long[1]);
    depth = ++open[0];
    previousSpan = Agent.enter(Agent.virtualThread(), span);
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
    if (depth <= open[0]) {
      open[0] = depth - 1;
      Agent.leave(Agent.virtualThread(), previousSpan);
    }
    open = null;
  }
}
