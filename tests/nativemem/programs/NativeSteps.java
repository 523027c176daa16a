import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Obeys lines of "ACTION AMOUNT". The answer to the Nth is "stepN NUMBER". */
public final class NativeSteps {
  private static final int STACK_SIZE = 1 << 20;
  private static final String FOLDER = System.getProperty("java.library.path");
  private static final List<Object> kept = new ArrayList<>();

  private NativeSteps() {}

  public static void main(String[] args) throws Exception {
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    int step = 0;
    for (String line; (line = lines.readLine()) != null;) {
      String[] words = line.split(" ");
      long answer = obey(words[0], Integer.parseInt(words[1]));
      System.out.print("step" + ++step + " " + answer + "\n"); // in one write
    }
  }

  private static long obey(String action, int amount) throws Exception {
    switch (action) {
      case "pid":
        return Leaky.processId();
      case "plant":
        NativeLeaks.plant(amount);
        NativeLeaks.collectBuffers();
        return 0;
      case "forms":
        Leaky.useEveryForm();
        Leaky.freeUnseen();
        Leaky.map();
        Leaky.leakLarge();
        Leaky.leakInTightSpots();
        return 0;
      case "hold":
        Leaky.hold(amount, NativeLeaks.BLOCK);
        return 0;
      case "release":
        Leaky.freeHeld();
        return 0;
      case "small":
        Leaky.leak(amount, 24);
        return 0;
      case "churn":
        for (int i = 0; i < amount; i++) Leaky.churn(1000, NativeLeaks.BLOCK);
        return 0;
      case "wander":
        Leaky.wander(Math.abs(amount), amount < 0);
        return 0;
      case "classes":
        return loadClasses(amount);
      case "threads":
        return startThreads(amount);
      case "heap":
        kept.add(new byte[amount]);
        return 0;
      case "plugins":
        return reloadPlugins(amount);
      case "deep":
        Leaky.bindDeeply();
        return 0;
      case "forks":
        return fork(amount);
      case "start":
        Leaky.startThreads(FOLDER + "/libbystander.so");
        return 0;
      case "stop":
        Leaky.stopThreads();
        return 0;
      default:
        throw new IllegalArgumentException(action);
    }
  }

  private static long metaspace() {
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getName().equals("Metaspace"))
        return pool.getUsage().getCommitted();
    }
    throw new IllegalStateException("no metaspace");
  }

  /** Returns how much more metaspace is committed. */
  private static long loadClasses(int count) throws IOException {
    long before = metaspace();
    defineClasses(count);
    return metaspace() - before;
  }

  private static final class Loader extends ClassLoader {
    Class<?> define(byte[] file) {
      return defineClass(null, file, 0, file.length);
    }
  }

  private static void defineClasses(int count) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (InputStream in = NativeSteps.class.getResourceAsStream("NativeSteps.class")) {
      for (int next; (next = in.read()) >= 0;) file.write(next);
    }
    for (int i = 0; i < count; i++) kept.add(new Loader().define(file.toByteArray()));
  }

  /** So many threads stay, and as many end. Returns the size of the first ones' stacks. */
  private static long startThreads(int count) throws InterruptedException {
    CountDownLatch never = new CountDownLatch(1);
    for (int i = 0; i < count; i++) {
      leakThread(never);
      twinThread();
    }
    return (long) count * STACK_SIZE;
  }

  private static void leakThread(CountDownLatch never) {
    Thread thread = new Thread(null, () -> {
      try {
        never.await();
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }, "staying", STACK_SIZE);
    thread.setDaemon(true);
    thread.start();
  }

  private static void twinThread() throws InterruptedException {
    Thread thread = new Thread(null, () -> Leaky.churn(3, 5), "passing", STACK_SIZE);
    thread.start();
    thread.join();
  }

  /** Returns how often the second had the first one's address. */
  private static int reloadPlugins(int times) {
    int reused = 0;
    for (int i = 0; i < times; i++) {
      if (runFirst() == runOther())
        reused++;
    }
    return reused;
  }

  // Found only by the run path of the library that asks for it.
  private static long runFirst() {
    return Leaky.runPlugin("libfirst_leak.so");
  }

  private static long runOther() {
    return Leaky.runPlugin(FOLDER + "/libother_leak.so");
  }

  /** Returns how many children finished, of twice as many. */
  private static int fork(int times) throws Exception {
    int finished = 0;
    for (int i = 0; i < times; i++) {
      if (new ProcessBuilder("true").start().waitFor() == 0)
        finished++;
      if (Leaky.forkAndExit() == 7)
        finished++;
    }
    return finished;
  }
}
