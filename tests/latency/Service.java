import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/**
 * Serves ROUNDS thousand quick requests. Of each thousand, three wait for a lock, three sleep and
 * three compute. It knows nothing of Dunlin, and prints what it measured of itself.
 */
public final class Service {
  private static final int STALL_MS = 80;
  private static final Map<String, LongAdder> STALLS = new ConcurrentHashMap<>();
  private static volatile long sink;

  // The truth lies between a request's time as seen from inside its method and from outside.
  private static final Latencies INSIDE = new Latencies(), OUTSIDE = new Latencies();

  static final class Ledger {}

  /** HdrHistogram, which is only on the class path at run time. */
  static final class Latencies {
    private final Object histogram;
    private final Method record;

    Latencies() {
      try {
        Class<?> type = Class.forName("org.HdrHistogram.SynchronizedHistogram");
        histogram = type.getConstructor(int.class).newInstance(4);
        record = type.getMethod("recordValue", long.class);
      } catch (ReflectiveOperationException failure) {
        throw new IllegalStateException(failure);
      }
    }

    void add(long nanos) throws Exception {
      record.invoke(histogram, nanos);
    }

    void print(String side) throws Exception {
      Method at = histogram.getClass().getMethod("getValueAtPercentile", double.class);
      for (String percent : new String[] {"50", "99", "99.9", "100"}) {
        System.out.println(side + percent + " " + at.invoke(histogram, Double.valueOf(percent)));
      }
    }
  }

  private Service() {}

  static void compute(long nanos) {
    long x = sink | 1;
    for (long end = System.nanoTime() + nanos; System.nanoTime() < end;) {
      for (int i = 0; i < 2000; i++) x = (x ^ x >>> 7) * 0x9E3779B97F4A7C15L;
    }
    sink = x;
  }

  static void nap() {
    try {
      Thread.sleep(STALL_MS);
    } catch (InterruptedException failure) {
      throw new IllegalStateException(failure);
    }
  }

  static Ledger heldLedger() throws InterruptedException {
    Ledger ledger = new Ledger();
    CountDownLatch held = new CountDownLatch(1);
    new Thread(() -> {
      synchronized (ledger) {
        held.countDown();
        nap();
  }
}, "auditor").start();
held.await();
return ledger;
}

static void book(Ledger ledger) {
  synchronized (ledger) {
    sink++;
  }
}

static void retry() {
  nap();
}

static void rebuild() {
  compute(STALL_MS * 1_000_000L);
}

static void note(String stall, long since) {
  long nanos = System.nanoTime() - since;
  STALLS.computeIfAbsent(stall, name -> new LongAdder()).add(nanos);
}

static long handle(int number) throws InterruptedException {
  long start = System.nanoTime();
  compute(40_000 + number % 7 * 10_000);
  int kind = number % 1000 % 111 == 110 ? number % 1000 / 111 % 3 : -1;
  Ledger ledger = kind == 0 ? heldLedger() : null;
  long before = System.nanoTime();
  if (kind == 0)
    book(ledger);
  if (kind == 1)
    retry();
  if (kind == 2)
    rebuild();
  if (kind >= 0)
    note(new String[] {"book", "retry", "rebuild"}[kind], before);
  return System.nanoTime() - start;
}

public static void main(String[] arguments) throws Exception {
  int requests = 1000 * Integer.parseInt(arguments[0]);
  AtomicInteger next = new AtomicInteger();
  List<Thread> workers = new ArrayList<>();
  for (int i = 0; i < 3; i++) {
    workers.add(new Thread(() -> {
      try {
        for (int number; (number = next.getAndIncrement()) < requests;) {
          long start = System.nanoTime();
          long inside = handle(number);
          OUTSIDE.add(System.nanoTime() - start);
          INSIDE.add(inside);
        }
      } catch (Exception failure) {
        failure.printStackTrace();
        Runtime.getRuntime().halt(70);
      }
    }, "worker-" + i));
    workers.get(i).start();
  }
  for (Thread worker : workers) worker.join();
  STALLS.forEach((name, nanos) -> System.out.println(name + " " + nanos));
  INSIDE.print("inside");
  OUTSIDE.print("outside");
}
}
