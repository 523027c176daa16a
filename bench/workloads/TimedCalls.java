package workloads;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Calls a tiny method that a profiler times, and its twin that none does, for about the given
 * milliseconds. The places take turns. Prints "PLACE NANOS", the median that timing adds to a call,
 * "bytes COUNT", what a call allocates, and "calls COUNT".
 */
public final class TimedCalls {
  static final class Timed {
    private Timed() {}

    static long leaf(long x) {
      return step(x);
    }

    static void descend(int frames, Runnable task) {
      if (frames > 1) {
        descend(frames - 1, task);
      } else {
        task.run();
      }
    }
  }

  private enum Place {
    SHALLOW(Thread.ofPlatform(), 1, 1),
    DEEP(Thread.ofPlatform(), 1, 500),
    TWO_THREADS(Thread.ofPlatform(), 2, 1),
    VIRTUAL(Thread.ofVirtual(), 1, 1),
    VIRTUAL_OUTERMOST(Thread.ofVirtual(), 1, 0);

    final Thread.Builder builder;
    final int threads;
    final int timedCallers;

    Place(Thread.Builder builder, int threads, int timedCallers) {
      this.builder = builder;
      this.threads = threads;
      this.timedCallers = timedCallers;
    }
  }

  private static final int BATCH = 2000;
  private static final long TURN_NANOS = 40_000_000;
  private static final int WARM_UP_TURNS = 4;
  private static final AtomicLong CALLS = new AtomicLong();
  private static volatile long sink;

  private TimedCalls() {}

  public static void main(String[] args) throws InterruptedException {
    long turns =
        Math.ceilDiv(Long.parseLong(args[0]) * 1_000_000, TURN_NANOS * Place.values().length);
    measure(WARM_UP_TURNS);
    measure(turns).forEach((place, added) -> {
      List<Double> sorted = added.stream().sorted().toList();
      System.out.println(place + " " + sorted.get(sorted.size() / 2));
    });
    System.out.println("bytes " + bytesPerCall());
    System.out.println("calls " + CALLS);
  }

  private static double bytesPerCall() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    timedBatch();
    long bytes = threads.getCurrentThreadAllocatedBytes() - before;
    CALLS.addAndGet(BATCH);
    return (double) bytes / BATCH;
  }

  private static Map<Place, Collection<Double>> measure(long turns) throws InterruptedException {
    Map<Place, Collection<Double>> added = new EnumMap<>(Place.class);
    for (long turn = 0; turn < turns; turn++) {
      for (Place place : Place.values()) {
        takeTurn(
            place, added.computeIfAbsent(place, unused -> new ConcurrentLinkedQueue<>())::addAll);
      }
    }
    return added;
  }

  private static void takeTurn(Place place, Consumer<List<Double>> results)
      throws InterruptedException {
    Runnable task = () -> results.accept(runBatches());
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < place.threads; i++) {
      threads.add(place.builder.start(
          place.timedCallers == 0 ? task : () -> Timed.descend(place.timedCallers, task)));
    }
    for (Thread thread : threads) thread.join();
  }

  private static List<Double> runBatches() {
    List<Double> added = new ArrayList<>();
    long end = System.nanoTime() + TURN_NANOS;
    do {
      added.add((double) (timedBatch() - twinBatch()) / BATCH);
    } while (System.nanoTime() < end);
    CALLS.addAndGet((long) added.size() * BATCH);
    return added;
  }

  private static long timedBatch() {
    long start = System.nanoTime();
    long x = start;
    for (int i = 0; i < BATCH; i++) x = Timed.leaf(x);
    sink = x;
    return System.nanoTime() - start;
  }

  private static long twinBatch() {
    long start = System.nanoTime();
    long x = start;
    for (int i = 0; i < BATCH; i++) x = step(x);
    sink = x;
    return System.nanoTime() - start;
  }

  static long step(long x) {
    return x ^ x >>> 7;
  }
}
