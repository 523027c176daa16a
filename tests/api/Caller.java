import com.sun.management.ThreadMXBean;
import dunlin.api.Dunlin;
import dunlin.api.Scope;
import dunlin.api.Span;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;

/** Uses the API as its input says, in lines of "ACTION AMOUNT TAG", and answers "TAG NUMBER". */
@SuppressWarnings("try")
public final class Caller {
  static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private static Span heldSpan;
  private static Scope heldScope;

  private Caller() {}

  public static void main(String[] args) throws Exception {
    System.out.println("ready");
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = input.readLine()) != null;) {
      String[] words = line.split(" ");
      System.out.print(words[2] + " " + obey(words[0], Integer.parseInt(words[1])) + "\n");
    }
  }

  private static long obey(String action, int amount) throws Exception {
    switch (action) {
      case "requests":
        Requests.all();
        return 0;
      case "flood":
        Requests.flood(amount);
        return 0;
      case "serve":
        for (int i = 0; i < amount; i++) serve();
        return 0;
      case "allocate":
        return fewestBytesPerRequest(amount);
      case "copy":
        Copies.make(amount);
        return 0;
      case "unload":
        return Copies.useAndUnload();
      case "churn":
        for (int i = 0; i < amount; i++) startChurning();
        return 0;
      case "hold":
        heldSpan = Dunlin.span("held");
        heldScope = heldSpan.enter();
        return 0;
      case "release":
        release();
        return 0;
      default:
        throw new IllegalArgumentException(action);
    }
  }

  private static void serve() {
    try (Span span = Dunlin.span("served")) {
      span.trace("trace", "1f").label("kind", "plain");
      notInlined();
      Dunlin.currentSpan().label("state", "done");
      Dunlin.count("served");
    }
  }

  private static void notInlined() {}

  private static long fewestBytesPerRequest(int requests) {
    long self = Thread.currentThread().getId();
    long bytes = Long.MAX_VALUE;
    for (int round = 0; round < 50 && bytes > 0; round++) {
      long before = THREADS.getThreadAllocatedBytes(self);
      for (int i = 0; i < requests; i++) serve();
      bytes = (THREADS.getThreadAllocatedBytes(self) - before) / requests;
    }
    return bytes;
  }

  // What was held is from an earlier run, and must not touch this run's span.
  private static void release() {
    heldScope.close();
    try (Span span = Dunlin.span("fresh")) {
      heldSpan.label("stale", "yes").trace("stale").close();
      Requests.mark("after");
    }
  }

  private static void startChurning() {
    Thread thread = new Thread(() -> {
      for (;; LockSupport.parkNanos(2_000_000)) {
        try (Span span = Dunlin.detachedSpan("churn"); Scope scope = span.enter()) {
          Dunlin.span("churn within").label("a", "b").trace("c").close();
          Dunlin.count("churn");
        }
      }
    }, "churn");
    thread.setDaemon(true);
    thread.start();
  }
}
