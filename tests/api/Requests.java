import dunlin.api.Dunlin;
import dunlin.api.Scope;
import dunlin.api.Span;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/** Every way to use the API, and to misuse it. Few spans share a name, so all are recorded. */
@SuppressWarnings("try")
final class Requests {
  private static volatile long sink;
  private static ExecutorService pool;

  private Requests() {}

  static void all() throws Exception {
    pool = Executors.newSingleThreadExecutor(task -> new Thread(task, "helper"));
    nest();
    handle();
    handOver();
    endElsewhere();
    closeBadly();
    leaveBadly();
    useOddText();
    count();
    runVirtualThreads();
    pool.shutdown();
  }

  /** Leaves a label on whichever span is current. */
  static void mark(String key) {
    Dunlin.currentSpan().label(key, "");
  }

  private static void nest() {
    try (Span outer = Dunlin.span("outer")) {
      outer.trace("first").trace("4bf92f3577b34da6a3ce929d0e0e4736", "F0f067aa0ba902b7");
      outer.label("plan", "free").label("zone", "eu").label("plan", "gold");
      try (Span inner = Dunlin.span(new String("inner"))) {
        Dunlin.currentSpan().trace("order 17", -2L);
        burnInInner();
      }
      mark("back");
    }
  }

  // The agent makes a span of this method.
  private static void handle() {
    Dunlin.currentSpan().trace("from a method").close();
    Dunlin.span("in a method").close();
    mark("still open");
  }

  private static void handOver() throws Exception {
    try (Span span = Dunlin.span("handed")) {
      pool.submit(span.wrap(Requests::burnInRunnable)).get();
      check(pool.submit(Dunlin.currentSpan().wrap(Requests::burnInCallable)).get() == 42);
      Callable<?> failing = span.wrap(() -> { throw new InterruptedException("meant"); });
      Callable<String> catching = () -> {
        try {
          return "returned " + failing.call();
        } catch (InterruptedException e) {
          burnOutside();
          return e.getMessage();
        }
      };
      check(pool.submit(catching).get().equals("meant"));
    }
  }

  private static void endElsewhere() throws Exception {
    try (Span around = Dunlin.span("around")) {
      long start = System.nanoTime();
      Span detached = Dunlin.detachedSpan("detached");
      long begun = System.nanoTime();
      mark("not detached");
      Span moved = Dunlin.span("moved");
      Callable<Long> finish = () -> {
        try (Span own = Dunlin.span("helper's own")) {
          try (Scope scope = detached.enter()) {
            burnInDetached();
            moved.close();
            long ending = System.nanoTime();
            detached.close();
            return ending;
          } finally {
            mark("back");
          }
        }
      };
      System.out.println("detached_least " + (pool.submit(finish).get() - begun));
      System.out.println("detached_most " + (System.nanoTime() - start));
      mark("moved has ended");
    }
  }

  private static void closeBadly() {
    Span first = Dunlin.span("first"), second = Dunlin.span("second"), third = Dunlin.span("third");
    second.close();
    try (Scope scope = second.enter()) {
      mark("second closed");
    }
    third.close();
    mark("third closed");
    Span fourth = Dunlin.span("fourth");
    second.label("late", "").trace("late").close();
    third.close();
    try (Scope scope = third.enter()) {
      mark("entered an ended one");
    }
    mark("closed twice");
    fourth.close();
    first.close();
    Dunlin.currentSpan().label("in none", "").trace("in none").close();
  }

  private static void leaveBadly() throws Exception {
    try (Span home = Dunlin.span("home"); Span a = Dunlin.detachedSpan("a");
         Span b = Dunlin.detachedSpan("b")) {
      Scope inA = a.enter(), inB = b.enter();
      Runnable foreign = () -> {
        inB.close();
        mark("foreign thread");
      };
      pool.submit(foreign).get();
      mark("closed elsewhere");
      inA.close();
      inB.close();
      mark("out of order");
      try (Scope again = b.enter()) {
        inA.close();
        mark("closed twice");
      }
      Scope outer = a.enter(), stale = a.enter();
      outer.close();
      try (Scope third = a.enter(); Scope fourth = b.enter()) {
        stale.close();
        mark("stale scope");
      }
      Scope first = a.enter(), last = null;
      for (int i = 0; i < 1100; i++) last = a.enter();
      b.enter();
      last.close();
      mark("deep");
      first.close();
      mark("back");
    }
    try (Span entered = Dunlin.detachedSpan("entered"); Span gone = Dunlin.span("gone")) {
      try (Scope scope = entered.enter()) {
        gone.close();
        mark("inside");
      }
      mark("after");
    }
  }

  private static void useOddText() {
    String huge = String.join("", Collections.nCopies(100_000, "\u20ac"));
    for (String name : new String[] {null, "", huge, "a;\n\0\u4e2d\ud83d\ude00", "\ud83d"}) {
      Dunlin.span(name).close();
      Dunlin.count(name);
    }
    try (Span span = Dunlin.span("odd")) {
      span.label(null, "x").label("", "x").label("x", null).label(huge, huge).label("\0", "\n");
      span.trace("tab\t" + String.join("", Collections.nCopies(100, "x")), "\uff11").trace(null);
      check(span.wrap((Runnable) null) == null && span.wrap((Callable<?>) null) == null);
    }
    for (String id : new String[] {null, "", "xyz", "-1", "11112222333344445"})
      Dunlin.span("bad id").trace("kept", id).close();
    try (Span span = Dunlin.span("many labels")) {
      for (int i = 0; i < 10; i++) span.label("k" + i, "");
    }
  }

  private static void count() throws Exception {
    Runnable counting = () -> {
      for (int i = 0; i < 20_000; i++) Dunlin.count("hits");
    };
    Future<?> other = pool.submit(counting);
    counting.run();
    other.get();
    for (long amount : new long[] {1L << 40, 5, 0, -3, Long.MIN_VALUE})
      Dunlin.count("bytes", amount);
    // "Aa" and "BB" have one hash code, and so have all of these.
    for (int i = 0; i < 32; i++) {
      String name = "same hash " + Integer.toBinaryString(32 + i);
      for (int time = 0; time < 2; time++)
        Dunlin.count(name.replace("0", "Aa").replace("1", "BB"), i + 1);
    }
  }

  private static void runVirtualThreads() throws Exception {
    Method start;
    try {
      start = Thread.class.getMethod("startVirtualThread", Runnable.class);
    } catch (NoSuchMethodException beforeJava21) {
      return;
    }
    List<Thread> threads = new ArrayList<>();
    try (Span parent = Dunlin.span("fan-out")) {
      for (int i = 0; i < 20; i++) {
        String name = "virtual " + i;
        threads.add((Thread) start.invoke(null, parent.wrap(() -> parkAndMark(name))));
      }
      threads.add((Thread) start.invoke(null, parent.wrap(Requests::burnInVirtualThread)));
      for (Thread thread : threads) thread.join();
    }
  }

  private static void parkAndMark(String name) {
    try (Span span = Dunlin.span(name)) {
      for (int i = 0; i < 5; i++) LockSupport.parkNanos(1_000_000);
      mark(name);
      Dunlin.count("virtual");
    }
  }

  /** Uses more names and labels than fit, and then an old one of each. */
  static void flood(int names) {
    try (Span span = Dunlin.span("flooded")) {
      for (int i = 0; i < names; i++) {
        Dunlin.span("flood " + Math.min(i, 1100)).close();
        Dunlin.count("flood " + i, 2);
        span.label("user", "u" + i);
      }
      span.label("plan", "gold");
      Dunlin.count("hits");
    }
  }

  private static void burnInInner() {
    burn();
  }

  private static void burnInRunnable() {
    burn();
  }

  private static int burnInCallable() {
    burn();
    return 42;
  }

  private static void burnInDetached() {
    burn();
  }

  private static void burnOutside() {
    burn();
  }

  private static void burn() {
    long end = Caller.THREADS.getCurrentThreadCpuTime() + 60_000_000;
    while (Caller.THREADS.getCurrentThreadCpuTime() < end) spin();
  }

  // It has no CPU clock.
  private static void burnInVirtualThread() {
    for (int i = 0; i < 1000; i++) spin();
  }

  private static void spin() {
    long x = sink | 1;
    for (int i = 0; i < 50_000; i++) x = (x ^ x >>> 7) * 0x9E3779B97F4A7C15L;
    sink = x;
  }

  private static void check(boolean holds) {
    if (!holds)
      throw new AssertionError();
  }
}
