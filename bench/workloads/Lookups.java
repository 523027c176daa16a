package workloads;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.DoubleStream;

/**
 * Looks keys up through many tiny methods, which are quick only when inlined. For each line of
 * input, "NAME MILLISECONDS", it works that long and prints "NAME NANOS": its median batch.
 */
public final class Lookups {
  static final class Cell {
    private final int row, column;

    Cell(int row, int column) {
      this.row = row;
      this.column = column;
    }

    @Override
    public int hashCode() {
      return row * SIDE + column;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Cell cell && cell.row == row && cell.column == column;
    }
  }

  private static final int SIDE = 16;
  private static final int SWEEPS = 20;
  private static final Cell[] CELLS = new Cell[SIDE * SIDE];
  private static final Map<Cell, Integer> VALUES = new HashMap<>();
  private static volatile long sink;

  private Lookups() {}

  public static void main(String[] args) throws IOException {
    for (int i = 0; i < CELLS.length; i++) {
      CELLS[i] = new Cell(i / SIDE, i % SIDE);
      VALUES.put(new Cell(i / SIDE, i % SIDE), i);
    }
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null;) {
      String[] words = line.split(" ");
      System.out.println(words[0] + " " + medianBatch(Long.parseLong(words[1]) * 1_000_000));
    }
  }

  private static double medianBatch(long nanos) {
    DoubleStream.Builder batches = DoubleStream.builder();
    long end = System.nanoTime() + nanos;
    do {
      batches.add(batch());
    } while (System.nanoTime() < end);
    double[] sorted = batches.build().sorted().toArray();
    return sorted[sorted.length / 2];
  }

  private static long batch() {
    long start = System.nanoTime();
    for (int i = 0; i < SWEEPS; i++) sink = sweep();
    return System.nanoTime() - start;
  }

  private static long sweep() {
    long sum = 0;
    for (Cell cell : CELLS) sum += VALUES.get(cell);
    return sum;
  }
}
