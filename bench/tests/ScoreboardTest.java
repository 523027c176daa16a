package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import javax.xml.parsers.DocumentBuilderFactory;

/** The scoreboard's verdicts and its page, from figures with known answers. */
public final class ScoreboardTest {
  private ScoreboardTest() {}

  public static void main(String[] args) throws Exception {
    saysWhereDunlinStands();
    givesIntervals();
    judgesTargets();
    replacesOnlyItsPart(Path.of(args[0]));
    tellsATryFromAWholeRun();
  }

  private static void saysWhereDunlinStands() {
    expect("Leads", row(Series.of(1, 2, 4), Series.of(4, 8.1, 16)).standing());
    expect("Leads, within noise", row(Series.of(1, 2, 4), Series.of(2, 3, 2.5)).standing());
    expect(
        "**Loses** to async-profiler", row(Series.of(4, 8.1, 16), Series.of(1, 2, 4)).standing());
    expect("Level", row(Series.of(0, 0, 0), Series.of(0, 0, 0)).standing());
  }

  private static void givesIntervals() {
    expect(
        "2.00 s [−0.48, 4.48], within noise", Figure.mean(Series.of(1, 2, 3)).text(Unit.SECONDS));
    expect("12.0 s [9.52, 14.5]", Figure.mean(Series.of(11, 12, 13)).text(Unit.SECONDS));
    expect("12.0 s, within noise", Figure.mean(Series.of(12)).text(Unit.SECONDS));
  }

  private static void judgesTargets() {
    expectIn(board(Series.of(1, 2, 2)), "| 0.25× | 0.20× (0.10 to 0.20) | Met |");
    expectIn(board(Series.of(1, 2, 3)), "| 0.25× | 0.20× (0.10 to 0.30) | Met, within noise |");
    expectIn(board(Series.of(3, 4, 5)), "| 0.25× | 0.40× (0.30 to 0.50) | **Missed** |");
  }

  private static void replacesOnlyItsPart(Path folder) throws Exception {
    String before = "Before\n<!-- `tools/dev bench scoreboard` writes from here -->";
    String after = "<!-- to here -->\nAfter\n";
    Path page = Files.writeString(folder.resolve("performance.md"), before + "\nOld\n" + after);
    BoardText board = board(Series.of(1, 2, 3));
    for (int i = 0; i < 2; i++) PerformancePage.read(folder).write(folder, "New", board);
    expect(before + "\n\nNew\n" + board.markdown() + "\n" + after, Files.readString(page));
    expect(1 + 2, // the background and the bars
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(folder.resolve("performance-disk.svg").toFile())
            .getElementsByTagName("rect")
            .getLength());
    Files.writeString(page, before);
    try {
      PerformancePage.read(folder);
      throw new AssertionError("a page with one marker was accepted");
    } catch (IOException e) {
      expect(true, e.getMessage().contains("lacks the lines"));
    }
  }

  private static void tellsATryFromAWholeRun() {
    expect(true, options("--keep").areUsual());
    for (String line : List.of("--scale 0.1", "--rounds 1", "--jdk 21", "--agent cpu=1ms"))
      expect(false, options(line).areUsual());
  }

  private static Options options(String line) {
    return Options.parse(List.of(line.split(" ")), Set.of(), Set.of());
  }

  private static Row row(Series dunlin, Series peer) {
    return Row.of(
        "javac", Unit.COUNT, Profiler.SAMPLERS, each -> each == Profiler.DUNLIN ? dunlin : peer);
  }

  private static BoardText board(Series dunlin) {
    Board board = new Board();
    board.add(Topic.DISK, row(dunlin, Series.of(10, 10, 10)).withTarget(Target.DISK));
    return new BoardText(board);
  }

  private static void expectIn(BoardText board, String part) {
    if (!board.markdown().contains(part))
      throw new AssertionError("no " + part + " in " + board.markdown());
  }

  private static void expect(Object wanted, Object got) {
    if (!wanted.equals(got))
      throw new AssertionError("wanted " + wanted + " and got " + got);
  }
}
