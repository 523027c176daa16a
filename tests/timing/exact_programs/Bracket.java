import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** A clock's readings within some calls and around them. The calls' true time lies between. */
final class Bracket {
  private final String name;
  private final LongSupplier clock;
  private final AtomicLong inside = new AtomicLong();
  private final AtomicLong outside = new AtomicLong();

  Bracket(String name, LongSupplier clock) {
    this.name = name;
    this.clock = clock;
  }

  static Bracket wall(String name) {
    return new Bracket(name, System::nanoTime);
  }

  long now() {
    return clock.getAsLong();
  }

  void insideSince(long start) {
    inside.addAndGet(now() - start);
  }

  void outsideSince(long start) {
    outside.addAndGet(now() - start);
  }

  void print() {
    Work.fact(name + ".inside", inside.get());
    Work.fact(name + ".outside", outside.get());
  }
}
