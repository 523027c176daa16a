package dunlin.jmh;

import java.io.IOException;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/**
 * The measured time of one iteration. A recording counts in milliseconds, so each end waits for the
 * next one to begin, and no millisecond is partly inside.
 */
final class Window {
  static final long NAP_NANOS = 500_000;

  /** Whether the workers move its ends past the set-up and before the tear-down. */
  volatile boolean isNarrowed;

  private final Flusher flusher; // null when none is needed
  private long from;
  private long to;

  Window(Flusher flusher) {
    this.flusher = flusher;
  }

  /** A later call moves the start. It spins, so that the core does not go cold. */
  synchronized void open() {
    long last = flush();
    do {
      from = System.currentTimeMillis();
    } while (from == last);
    to = 0;
  }

  /** Moves the start of an open window to a later millisecond. False once it is closed. */
  synchronized boolean postpone(long millis) {
    if (to == 0)
      from = Math.max(from, millis);
    return to == 0;
  }

  /** The first call sets the end. It sleeps, so that it is not sampled. */
  synchronized void close() {
    if (to != 0)
      return;
    long last = flush();
    while (System.currentTimeMillis() == last) LockSupport.parkNanos(NAP_NANOS);
    to = Math.max(from, last + 1);
  }

  /** As {@code dunlin save} takes it. */
  synchronized String range() throws IOException {
    if (flusher != null)
      flusher.requireSuccess();
    return Instant.ofEpochMilli(from) + ".." + Instant.ofEpochMilli(to);
  }

  // Gives the last millisecond of what came before.
  private long flush() {
    if (flusher != null)
      flusher.flush();
    return System.currentTimeMillis();
  }
}
