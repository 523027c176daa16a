import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;

/**
 * Mayhem SECONDS [virtual]: everything that changes stacks and code, all at once. Each activity
 * prints how many rounds it finished.
 */
public final class Mayhem {
  private static volatile boolean stopping;
  private static int serial;

  private Mayhem() {}

  public static void main(String[] args) throws Exception {
    Map<String, Work.Task> activities = new LinkedHashMap<>();
    activities.put("classes", () -> ClassChurn.runOne(serial++));
    activities.put("deoptimisation", Mayhem::deoptimise);
    activities.put("exceptions", Mayhem::throwAndOverflow);
    activities.put("allocation", () -> Work.escaped = allocateDeep(300));
    activities.put("jni", () -> Natives.callBack(Natives::sort));
    activities.put("threads", () -> ThreadChurn.churn(4));
    activities.put("collections", () -> {
      Thread.sleep(400);
      System.gc();
    });
    if (args.length > 1) {
      ExecutorService executor = Work.virtualThreads();
      activities.put("virtual", () -> VirtualThreads.swarm(executor, 1000));
    }
    List<Thread> threads = new ArrayList<>();
    activities.forEach((name, task) -> threads.add(Work.start(name, () -> keepDoing(name, task))));
    Thread.sleep(1000 * Long.parseLong(args[0]));
    stopping = true;
    Work.joinAll(threads);
  }

  private static void keepDoing(String name, Work.Task task) throws Exception {
    long rounds = 0;
    do {
      task.run();
      rounds++;
    } while (!stopping);
    Work.fact(name, rounds);
  }

  // A fresh class is compiled for the one kind of task that it has seen, and then meets another.
  private static void deoptimise() throws Exception {
    Executor executor = ClassMaker.executor("Surprised", "call", 0);
    for (int i = 0; i < 200_000; i++) executor.execute(() -> Work.sink++);
    for (int i = 0; i < 1000; i++) executor.execute(() -> Work.sink--);
    Thread.sleep(2);
  }

  private static void throwAndOverflow() {
    for (int i = 1; i < 200; i++) {
      try {
        Work.sink = failAt(i == 199 ? -1 : i);
      } catch (ArithmeticException | StackOverflowError expected) {
        Work.escaped = expected;
      }
    }
  }

  private static int failAt(int depth) {
    return depth == 0 ? 1 / depth : failAt(depth - 1) + 1;
  }

  private static Object allocateDeep(int depth) {
    return depth == 0 ? new byte[4096] : new Object[] {allocateDeep(depth - 1), new int[16]};
  }
}
