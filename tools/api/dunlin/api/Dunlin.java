package dunlin.api;

/**
 * Tells the Dunlin profiler of the application's requests and counts.
 *
 * <pre>{@code
 * try (Span span = Dunlin.span("checkout")) {
 *   span.trace(traceId).label("plan", plan);
 *   Dunlin.count("items sold", items.size());
 * }
 * }</pre>
 *
 * <p>While no agent is recording, nothing in this package has any effect. The agent may come at any
 * time. Any method may be called from any thread, and none throws for any argument.
 *
 * <p>Names are cut at 128 bytes of UTF-8, and a null or empty one is {@code (no name)}. A process
 * may use 1,024 names of spans and 1,024 of counters. Further ones count as {@code [overflow]}.
 */
public final class Dunlin {
  private Dunlin() {}

  /**
   * Begins a span inside this thread's current one. It is current until it is closed, or until
   * a call that it was begun in returns, if the agent's option {@code span} made that a span.
   *
   * @param name the kind of work, such as a route; spans of one name share their percentiles
   * @return the span, to be closed
   */
  public static Span span(String name) {
    return new Span(Agent.isPresent() ? Agent.begin(Agent.virtualThread(), Ids.ofSpan(name)) : 0);
  }

  /**
   * Begins a span inside this thread's current one, and leaves the thread as it is. This is for
   * work that goes on elsewhere: threads join it with {@link Span#enter}, and any thread closes it.
   *
   * @param name as for {@link #span}
   * @return the span, to be closed
   */
  public static Span detachedSpan(String name) {
    return new Span(
        Agent.isPresent() ? Agent.beginDetached(Agent.virtualThread(), Ids.ofSpan(name)) : 0);
  }

  /**
   * Gives the innermost span that this thread is in, which may come from the agent's option {@code
   * span}. The caller need not close it.
   *
   * @return the span, or one that does nothing; never null
   */
  public static Span currentSpan() {
    return new Span(Agent.isPresent() ? Agent.current(Agent.virtualThread()) : 0);
  }

  /**
   * Adds one to a counter.
   *
   * @param name the counter
   */
  public static void count(String name) {
    count(name, 1);
  }

  /**
   * Adds to a counter. The recording keeps the sums by thread and time.
   *
   * @param name the counter
   * @param amount ignored unless it is above 0
   */
  public static void count(String name, long amount) {
    if (Agent.isPresent() && amount > 0)
      Agent.count(Ids.ofCounter(name), amount);
  }
}
