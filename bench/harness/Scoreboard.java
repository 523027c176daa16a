package harness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Measures Dunlin beside its peers, and writes the result into docs/performance.md. */
final class Scoreboard {
  interface Part {
    void measure(Setup setup, Board board) throws IOException, InterruptedException;
  }

  static final Part START_UP =
      (setup, board) -> board.add(Topic.FOOTPRINT, FootprintBenchmarks.startup(setup));
  static final Part MEMORY =
      (setup, board) -> board.add(Topic.FOOTPRINT, FootprintBenchmarks.memory(setup));

  private final Setup setup;
  private final Board board = new Board();
  private final List<String> failed = new ArrayList<>();

  private Scoreboard(Setup setup) {
    this.setup = setup;
  }

  static Part wholeRuns(Workload workload) {
    return (setup, board) -> board.addWholeRuns(workload, workload.runWhole(setup));
  }

  /** Prints one part, and writes nothing. */
  static void runPart(Setup setup, Part part) throws IOException, InterruptedException {
    Board board = new Board();
    part.measure(setup, board);
    print(new BoardText(board));
  }

  static void run(Setup setup) throws IOException, InterruptedException {
    PerformancePage.read(setup.docs()); // fails now, and not after the measurements
    Table.title("The scoreboard, on " + Machine.describe(setup));
    Scoreboard scoreboard = new Scoreboard(setup);
    scoreboard.measureAll();
    scoreboard.publish();
  }

  private void measureAll() throws InterruptedException {
    attempt("start-up", START_UP);
    attempt("memory", MEMORY);
    attempt("a timed call", (setup, board) -> board.add(Topic.EVENTS, TimingBenchmark.row(setup)));
    attempt("an allocation sample",
        (setup, board) -> board.add(Topic.EVENTS, AllocationSampleBenchmark.row(setup)));
    attempt("accuracy", (setup, board) -> board.addAccuracy(AccuracyBenchmark.measure(setup)));
    for (Workload workload : Workload.values()) {
      attempt(workload + ", whole runs", wholeRuns(workload));
      attempt(workload + ", switched",
          (setup,
              board) -> board.switched.put(workload, SwitchedSlowdown.measure(setup, workload)));
    }
  }

  // One part's failure leaves the others' figures to be read.
  private void attempt(String name, Part part) throws InterruptedException {
    long start = System.nanoTime();
    try {
      part.measure(setup, board);
      Table.note(name + " took " + Math.round((System.nanoTime() - start) / 1e9) + " s");
    } catch (IOException e) {
      System.err.println("bench: " + name + " failed: " + e.getMessage());
      failed.add(name);
    }
  }

  private void publish() throws IOException {
    BoardText text = new BoardText(board);
    print(text);
    boolean isFull = setup.options().areUsual() && failed.isEmpty();
    Path page = PerformancePage.read(setup.docs())
                    .write(isFull ? setup.docs() : setup.cache().resolve("scoreboard"),
                        introduction(), text);
    System.out.println("\nWrote " + page
        + (isFull ? "" : ". Only a whole run with the usual options changes the docs."));
    if (!failed.isEmpty())
      throw new IOException("it lacks " + String.join("; ", failed));
  }

  private String introduction() throws IOException {
    StringBuilder text = new StringBuilder("Measured on " + Machine.describe(setup) + ".");
    board.settings.forEach(
        (name, value) -> text.append("\nDunlin's " + name + " was `" + value + "`."));
    if (!failed.isEmpty())
      text.append("\n**Not measured:** " + String.join("; ", failed) + ".");
    return text.toString();
  }

  private static void print(BoardText text) {
    System.out.print(text.markdown().replaceAll("\n!\\[.*\n", "").replace("**", ""));
  }
}
