import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** What the test programs share. They print what they know about themselves as "NAME NUMBER". */
public final class Work {
  static final long MILLISECOND = 1_000_000;
  static volatile long sink;
  static volatile Object escaped;

  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  interface Task {
    void run() throws Exception;
  }

  private Work() {}

  static void fact(String name, long value) {
    System.out.print(name + " " + value + "\n");
  }

  static long cpuNanos() {
    return THREADS.getCurrentThreadCpuTime();
  }

  static long spin(int rounds) {
    long x = sink | 1;
    for (int i = 0; i < rounds; i++) x = (x ^ x >>> 7) * 0x9E3779B97F4A7C15L;
    return x;
  }

  /** Uses this much of the thread's CPU time, nearly all in user mode. Returns what it used. */
  static long burn(long nanos) {
    long start = cpuNanos();
    long used = 0;
    do {
      // Reading the clock is kernel time, so do it seldom while the end is far off.
      sink = spin(nanos - used > 5 * MILLISECOND ? 500_000 : 50_000);
      used = cpuNanos() - start;
    } while (used < nanos);
    return used;
  }

  /** Repeats the task until the thread has used this much more CPU time. */
  static void repeat(long nanos, Task task) throws Exception {
    for (long end = cpuNanos() + nanos; cpuNanos() < end;) task.run();
  }

  /** A thread whose failure ends the JVM. */
  static Thread thread(String name, Task task) {
    return new Thread(() -> {
      try {
        task.run();
      } catch (Throwable failure) {
        failure.printStackTrace();
        Runtime.getRuntime().halt(70);
      }
    }, name);
  }

  static Thread start(String name, Task task) {
    Thread thread = thread(name, task);
    thread.start();
    return thread;
  }

  /** Starts a thread that ends by printing its name and CPU clock. */
  static Thread startClocked(String name, Task task) {
    return start(name, () -> {
      task.run();
      fact(name, cpuNanos());
    });
  }

  static void startForever(String name, Task task) {
    Thread thread = thread(name, () -> {
      while (true) task.run();
    });
    thread.setDaemon(true);
    thread.start();
  }

  static void joinAll(List<Thread> threads) throws InterruptedException {
    for (Thread thread : threads) thread.join();
  }

  /** By reflection, so that these programs compile for Java 8. */
  static ExecutorService virtualThreads() throws ReflectiveOperationException {
    return (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor")
        .invoke(null);
  }

  static List<String> lines(String path) throws IOException {
    return Files.readAllLines(Paths.get(path), StandardCharsets.ISO_8859_1);
  }

  /** A number from one of /proc's status files. */
  static long status(String path, String field) throws IOException {
    for (String line : lines(path)) {
      if (line.startsWith(field + ":"))
        return Long.parseLong(line.split("\\s+")[1]);
    }
    throw new IOException("no " + field + " in " + path);
  }

  /** Resident memory that no file backs. */
  static long residentBytes() throws IOException {
    return status("/proc/self/status", "RssAnon") * 1024;
  }
}
