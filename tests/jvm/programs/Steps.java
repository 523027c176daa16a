import java.io.BufferedReader;
import java.io.InputStreamReader;

/**
 * Takes steps from its arguments, then from lines of input. A step is "ACTION NAME MILLISECONDS"
 * and runs in a thread of that name, which prints its CPU clock.
 */
public final class Steps {
  private Steps() {}

  public static void main(String[] steps) throws Exception {
    for (String step : steps) take(step.split(" "));
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String step; (step = input.readLine()) != null;) take(step.split(" "));
    Work.fact("resident", Work.residentBytes());
  }

  private static void take(String[] step) throws InterruptedException {
    long nanos = Long.parseLong(step[2]) * Work.MILLISECOND;
    Work.startClocked(step[1], () -> act(step[0], nanos)).join();
  }

  private static void act(String action, long nanos) throws Exception {
    switch (action) {
      case "burn":
        Work.burn(nanos);
        break;
      case "narrate":
        Work.repeat(nanos, () -> {
          Work.burn(10 * Work.MILLISECOND);
          Work.fact("progress", Work.cpuNanos());
        });
        break;
      case "wander":
        Work.fact("wandered.bytes", RandomStacks.wander(nanos));
        break;
      default:
        throw new IllegalArgumentException(action);
    }
  }
}
