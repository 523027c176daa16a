import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;

/**
 * "WAVES THREADS CALLS MILLISECONDS": the threads of a wave are all inside a timed call at once.
 * Thread N, called crew-N, then makes N + CALLS calls, again and again for the given time.
 */
public final class Crews {
  private Crews() {}

  public static void main(String[] args) throws InterruptedException {
    int size = Integer.parseInt(args[1]);
    int calls = Integer.parseInt(args[2]);
    long nanos = Long.parseLong(args[3]) * Work.MILLISECOND;
    long[] shifts = new long[size];
    for (int wave = Integer.parseInt(args[0]); wave > 0; wave--) {
      waveUntimed(shifts, calls, nanos);
    }
    for (int i = 0; i < size; i++) Work.fact("crew-" + i, shifts[i]);
  }

  private static void waveUntimed(long[] shifts, int calls, long nanos)
      throws InterruptedException {
    CyclicBarrier all = new CyclicBarrier(shifts.length);
    List<Thread> crew = new ArrayList<>();
    for (int i = 0; i < shifts.length; i++) {
      int number = i;
      crew.add(Work.start("crew-" + i, () -> shifts[number] += job(all, number + calls, nanos)));
    }
    Work.joinAll(crew);
  }

  static long job(CyclicBarrier all, int calls, long nanos) throws Exception {
    all.await();
    long shifts = 0;
    for (long end = System.nanoTime() + nanos; shifts == 0 || System.nanoTime() < end; shifts++) {
      shift(calls);
      if (nanos > 0)
        Thread.sleep(1);
    }
    return shifts;
  }

  static void shift(int calls) {
    for (int i = 0; i < calls; i++) step();
  }

  static void step() {}
}
