package workloads;

import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** A small program that computes and allocates for the given number of milliseconds. */
public final class WordCount {
  private WordCount() {}

  public static void main(String[] args) {
    long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000;
    Random random = new Random(1);
    Map<String, Integer> counts = new TreeMap<>();
    while (System.nanoTime() < end) {
      String line = String.format("%x %o", random.nextInt(4096), random.nextInt(4096));
      for (String word : line.split(" ")) counts.merge(word, 1, Integer::sum);
    }
    System.out.println(counts.size());
  }
}
