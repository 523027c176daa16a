import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Obeys lines of input, "ACTION AMOUNT TAG", on its main thread, and answers each with "TAG" and
 * the CPU time that it took.
 */
public final class Server {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static volatile long sink;
  private static volatile Object escaped;

  private Server() {}

  public static void main(String[] args) throws Exception {
    System.out.println("ready");
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = input.readLine()) != null;) {
      String[] words = line.split(" ");
      long start = THREADS.getCurrentThreadCpuTime();
      obey(words[0], Integer.parseInt(words[1]));
      System.out.print(words[2] + " " + (THREADS.getCurrentThreadCpuTime() - start) + "\n");
    }
  }

  private static void obey(String action, int amount) {
    switch (action) {
      case "burn":
        burn(amount);
        break;
      case "allocate":
        for (int i = 0; i < amount; i++) escaped = new Server[1 << 16];
        break;
      case "load":
        for (int i = 0; i < amount; i++) startDaemon(Server::keepBusy);
        break;
      case "exit":
        System.exit(amount);
        break;
      case "halt":
        Runtime.getRuntime().halt(amount);
        break;
      default:
        throw new IllegalArgumentException(action);
    }
  }

  private static void burn(int milliseconds) {
    long end = THREADS.getCurrentThreadCpuTime() + milliseconds * 1_000_000L;
    while (THREADS.getCurrentThreadCpuTime() < end) sink = spin(50_000);
  }

  private static long spin(int rounds) {
    long x = sink | 1;
    for (int i = 0; i < rounds; i++) x = (x ^ x >>> 7) * 0x9E3779B97F4A7C15L;
    return x;
  }

  private static void keepBusy() {
    for (int round = 0;; round++) {
      sink = spin(2000);
      escaped = new byte[256];
      if (round % 256 == 0)
        startDaemon(() -> sink = spin(2000));
    }
  }

  private static void startDaemon(Runnable task) {
    Thread thread = new Thread(task, "load");
    thread.setDaemon(true);
    thread.start();
  }
}
