package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.DoubleStream;

/** The viewer's page: how fast a large one draws, and how large that of a whole day is. */
final class PageBenchmarks {
  private static final int METHODS = 20_000;
  private static final int DEEPEST = 60;

  private PageBenchmarks() {}

  static void draw(Setup setup) throws IOException, InterruptedException {
    long nodes = setup.scaled(200_000);
    Table.title("A page of " + nodes + " tree nodes in Chromium");
    Path folder = setup.newFolder("page");
    Path stacks = Files.write(folder.resolve("tree.collapsed"), inventTree(nodes));
    Path page = folder.resolve("tree.html");
    export(setup, stacks, page);
    Path viewer = setup.cache().resolve("viewer");
    Rounds<Path, double[]> rounds = Rounds.interleave(setup.rounds(5), List.of(page), file -> {
      Facts facts =
          Facts.read(Child
                         .run(setup, viewer.resolve("node").toString(), setup.library("draw.mjs"),
                             viewer.resolve("node_modules").toString(), file.toString())
                         .output());
      return new double[] {facts.get("first"), facts.get("zoom"), facts.get("slowest-zoom")};
    });
    Table.row("first picture", rounds.series(page, times -> times[0]), Unit.MILLISECONDS, 1);
    Table.row("zoom", rounds.series(page, times -> times[1]), Unit.MILLISECONDS, 0.1);
    Table.row(
        "slowest of 20 zooms", rounds.series(page, times -> times[2]), Unit.MILLISECONDS, 0.1);
    Table.row("size", new Series(DoubleStream.of(Files.size(page))), Unit.MEGABYTES);
  }

  static void day(Setup setup) throws IOException, InterruptedException {
    long seconds = setup.scaled(86_400);
    Table.title("The page of " + seconds + " s of a busy service");
    Path recording = ReportBenchmark.record(setup, seconds);
    Path page = setup.newFolder("page").resolve("day.html");
    Rounds<Path, Child.Result> rounds = Rounds.interleave(
        setup.rounds(1), List.of(recording), folder -> export(setup, folder, page));
    Table.row("size", new Series(DoubleStream.of(Files.size(page))), Unit.MEGABYTES, 20e6);
    Table.row("time to export", rounds.series(recording, Child.Result::seconds), Unit.SECONDS);
    Table.row("peak memory", rounds.series(recording, Child.Result::peakBytes), Unit.MEGABYTES);
    Files.readAllLines(rounds.results(recording).getFirst().output().resolveSibling("stderr"))
        .forEach(Table::note);
  }

  private static Child.Result export(Setup setup, Path from, Path page)
      throws IOException, InterruptedException {
    return Child.run(
        setup, setup.program("dunlin"), "export", from.toString(), "-o", page.toString());
  }

  /** A line for each node. Half continue the one before, and the rest branch off anywhere. */
  private static List<String> inventTree(long nodes) {
    Random random = new Random(1);
    List<String> stacks = new ArrayList<>(List.of("java.lang.Thread.run"));
    Set<String> seen = new HashSet<>();
    while (stacks.size() < nodes) {
      String caller =
          random.nextBoolean() ? stacks.getLast() : stacks.get(random.nextInt(stacks.size()));
      int method = random.nextInt(METHODS);
      String stack =
          caller + ";com.shop.module" + method / 400 + ".Component" + method / 8 + ".step" + method;
      if (stack.chars().filter(letter -> letter == ';').count() < DEEPEST && seen.add(stack))
        stacks.add(stack);
    }
    return stacks.stream().map(stack -> stack + " " + (1 + random.nextInt(10))).toList();
  }
}
