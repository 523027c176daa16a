package workloads;

import java.util.ArrayList;
import java.util.List;

/** Each step makes 2,000 records, each with a string and an array, that soon die. */
public final class Garbage {
  private record Line(String name, long[] amounts) {}

  private static final int LINES = 2000;
  private static List<Line> latest; // keeps the JIT from removing them

  private Garbage() {}

  public static void main(String[] args) {
    Steps.repeat(args[0], Garbage::step);
  }

  private static void step() {
    List<Line> lines = new ArrayList<>();
    for (int i = 0; i < LINES; i++) lines.add(new Line(Integer.toString(i), new long[i % 16]));
    latest = lines;
  }
}
