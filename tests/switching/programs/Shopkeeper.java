import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import shop.Cart;
import shop.Tree;

/** Obeys lines of input, "ACTION AMOUNT TAG", and answers each with "TAG" and a number. */
public final class Shopkeeper {
  private static final List<Class<?>> GUESTS = new ArrayList<>();
  private static volatile long sink;

  private Shopkeeper() {}

  public static void main(String[] args) throws Exception {
    System.loadLibrary("bytecodes");
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    System.out.println("ready");
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = input.readLine()) != null;) {
      String[] words = line.split(" ");
      System.out.print(words[2] + " " + obey(words[0], Integer.parseInt(words[1])) + "\n");
    }
  }

  /** Of the bytecode that the JVM has for the class now. */
  private static native int checksumOf(Class<?> type);

  private static native void defineInBootLoader(byte[] file);

  private static long checksum(String... names) throws ClassNotFoundException {
    long sum = 0;
    for (String name : names) sum += checksumOf(Class.forName(name));
    return sum;
  }

  private static long obey(String action, int amount) throws Exception {
    switch (action) {
      case "sell":
        return sell(amount);
      case "sell-on-threads":
        return sellOnThreads(amount);
      case "discount":
        return Cart.discount(amount);
      case "sell-for":
        return sellFor(amount);
      case "burn": // how the tests see that it still obeys
        return 0;
      case "checksum":
        return checksum("shop.Cart", "shop.Tax", "shop.Tree");
      case "checksum-jdk":
        return checksum("java.util.BitSet", "java.lang.String", "java.lang.Thread");
      case "browse":
        Semaphore inside = new Semaphore(0);
        startDaemon(() -> Cart.browse(() -> {
          inside.release();
          new Semaphore(0).acquireUninterruptibly();
        }));
        inside.acquire();
        return 0;
      case "grow":
        for (int i = 0; i < amount; i++) Tree.root(() -> {});
        return 0;
      case "load":
        // Calls that last from no time to several switches.
        for (long nap : new long[] {0, 1_000_000, 20_000_000, 300_000_000}) keepGrowing(nap);
        return 0;
      case "use-jdk":
        for (int i = 0; i < amount; i++) {
          new BitSet().flip(Math.max(i, 1));
          sink = java.sql.Time.valueOf("01:02:03").getTime();
        }
        return 0;
      case "use-languages":
        return useLanguages(amount);
      case "invite":
        GUESTS.add(Guests.define("shop/Plugin", Guests.Manner.OPEN, 65_535));
        GUESTS.add(Guests.define("shop/Prisoner", Guests.Manner.SANDBOX, 1));
        return 0;
      case "invite-staller":
        GUESTS.add(Guests.define("shop/Staller", Guests.Manner.STALLING, 1));
        return 0;
      case "take-probes-name":
        defineInBootLoader(Guests.classFile("java/lang/DunlinProbes", 1));
        return 0;
      case "visit":
        for (Class<?> guest : GUESTS) {
          for (int i = 0; i < amount; i++) guest.getMethod("small").invoke(null);
          guest.getMethod("large").invoke(null);
        }
        return 0;
      case "await-stall":
        Guests.STALLED.acquire();
        return 0;
      case "end-stall":
        Guests.RELEASED.release();
        return 0;
      case "is-caramel":
        return Cart.flavour().equals("caramel") ? 1 : 0;
      case "attach-rival":
        Rival.attachTo(amount);
        return 0;
      case "retransform":
        return Rival.retransform() ? 1 : 0;
      case "redefine":
        Rival.redefine();
        return 0;
      case "exit":
        System.exit(amount);
        return 0;
      case "halt":
        Runtime.getRuntime().halt(amount);
        return 0;
      default:
        throw new IllegalArgumentException(action);
    }
  }

  private static long sell(int sales) {
    long sum = 0;
    for (int i = 0; i < sales; i++) sum += Cart.sell();
    return sum;
  }

  /** One sale for each task, on virtual threads where there are any. */
  private static long sellOnThreads(int sales) throws Exception {
    ExecutorService threads;
    try {
      threads = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor")
                    .invoke(null);
    } catch (ReflectiveOperationException beforeJava21) {
      threads = Executors.newFixedThreadPool(4);
    }
    List<Future<Integer>> results = new ArrayList<>();
    for (int i = 0; i < sales; i++) {
      results.add(threads.submit(() -> {
        Thread.sleep(1);
        Thread.yield();
        return Cart.sell();
      }));
    }
    long sum = 0;
    for (Future<Integer> result : results) sum += result.get();
    threads.shutdown();
    return sum;
  }

  /** Sells for this much CPU time, and returns what it took. */
  private static long sellFor(int milliseconds) {
    ThreadMXBean clock = ManagementFactory.getThreadMXBean();
    long start = clock.getCurrentThreadCpuTime();
    while (clock.getCurrentThreadCpuTime() < start + milliseconds * 1_000_000L) sink = sell(100);
    return clock.getCurrentThreadCpuTime() - start;
  }

  private static void keepGrowing(long nap) {
    startDaemon(() -> {
      for (;; LockSupport.parkNanos(2_000_000)) {
        for (int i = 0; i < 100; i++) Tree.root(() -> LockSupport.parkNanos(nap));
      }
    });
  }

  /** Returns how often both libraries gave the right answer. */
  private static long useLanguages(int rounds) throws Exception {
    Class<?> regex = Class.forName("kotlin.text.Regex");
    Class<?> range = Class.forName("scala.collection.immutable.Range$Inclusive");
    long right = 0;
    for (int i = 0; i < rounds; i++) {
      Object letters = regex.getConstructor(String.class).newInstance("a+");
      Object numbers = range.getConstructor(int.class, int.class, int.class).newInstance(1, 3, 1);
      String answers =
          regex.getMethod("split", CharSequence.class, int.class).invoke(letters, "baacad", 0) + " "
          + range.getMethod("mkString", String.class).invoke(numbers, "+");
      if (answers.equals("[b, c, d] 1+2+3"))
        right++;
    }
    return right;
  }

  private static void startDaemon(Runnable task) {
    Thread thread = new Thread(task, "load");
    thread.setDaemon(true);
    thread.start();
  }
}
