package workloads;

import java.util.HashMap;
import java.util.Map;

/** On so many threads, repeats the same small piece of work until it is killed. */
public final class SteadyWork {
  private static volatile int sink;

  private SteadyWork() {}

  public static void main(String[] args) {
    for (int i = 0; i < Integer.parseInt(args[0]); i++) {
      new Thread(() -> {
        while (true) sink = step();
      }).start();
    }
  }

  static int step() {
    Map<String, Integer> counts = new HashMap<>();
    for (int i = 0; i < 5000; i++) counts.merge("key" + i % 700, 1, Integer::sum);
    return counts.size();
  }
}
