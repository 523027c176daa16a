package workloads;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Makes small objects for about the given milliseconds, on one thread and on two in turn. Prints
 * "THREADS NANOS", the median time for an object, and "objects COUNT".
 */
public final class SmallObjects {
  record Item(int value) {}

  private static final int BATCH = 2000;
  private static final int WARM_UP_TURNS = 5;
  private static final long TURN_NANOS = 50_000_000;

  private SmallObjects() {}

  public static void main(String[] args) throws InterruptedException {
    List<List<Double>> batches = List.of(new ArrayList<>(), new ArrayList<>());
    long objects = 0;
    for (long turn = -WARM_UP_TURNS; turn * 2 * TURN_NANOS < Long.parseLong(args[0]) * 1_000_000;
         turn++) {
      for (int threads = 1; threads <= 2; threads++) {
        List<Double> times = takeTurn(threads);
        objects += (long) times.size() * BATCH;
        if (turn >= 0)
          batches.get(threads - 1).addAll(times);
      }
    }
    for (int threads = 1; threads <= 2; threads++) {
      List<Double> sorted = batches.get(threads - 1).stream().sorted().toList();
      System.out.println(threads + " " + sorted.get(sorted.size() / 2));
    }
    System.out.println("objects " + objects);
  }

  private static List<Double> takeTurn(int count) throws InterruptedException {
    ConcurrentLinkedQueue<Double> times = new ConcurrentLinkedQueue<>();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      threads.add(Thread.ofPlatform().start(() -> {
        Item[] items = new Item[BATCH];
        for (long end = System.nanoTime() + TURN_NANOS; System.nanoTime() < end;) {
          times.add(batch(items));
        }
      }));
    }
    for (Thread thread : threads) thread.join();
    return List.copyOf(times);
  }

  private static double batch(Item[] items) {
    long start = System.nanoTime();
    for (int i = 0; i < BATCH; i++) items[i] = new Item(i);
    return (double) (System.nanoTime() - start) / BATCH;
  }
}
