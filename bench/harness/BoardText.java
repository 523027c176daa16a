package harness;

import harness.Table.Unit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Lays a board out as Markdown, and as the plots that this names. */
final class BoardText {
  private final Board board;
  private final StringBuilder text = new StringBuilder();
  private final Map<String, String> plots = new LinkedHashMap<>();

  BoardText(Board board) {
    this.board = board;
    addTargets();
    if (!board.ownAccount.isEmpty() || !board.switched.isEmpty())
      addDefaults();
    board.rows.forEach(this::addTopic);
  }

  String markdown() {
    return text.toString();
  }

  /** SVG by its path from the page. */
  Map<String, String> plots() {
    return plots;
  }

  private void addTargets() {
    heading("Targets");
    header(List.of("", "Target", "Measured, at worst", "Verdict"));
    for (Target target : Target.values()) {
      Map<String, Figure> ratios = new LinkedHashMap<>();
      board.rows.values()
          .stream()
          .flatMap(List::stream)
          .filter(row -> row.target() == target)
          .forEach(row -> ratios.put(row.label().replaceFirst(", (median|p99)$", ""), row.ratio()));
      addTarget(target.toString(), Unit.RATIO, target.ratio, ratios);
    }
    Map<String, Figure> slowdowns = new LinkedHashMap<>();
    board.switched.forEach((workload, run) -> slowdowns.put(workload.toString(), run.slowdown()));
    addTarget("Slowdown at the defaults, switched", Unit.PERCENT, Target.SLOWDOWN, slowdowns);
  }

  private void addTarget(String label, Unit unit, double most, Map<String, Figure> figures) {
    if (figures.isEmpty())
      return;
    String worst = Collections.max(
        figures.keySet(), Comparator.comparingDouble(key -> figures.get(key).value()));
    Map<String, Integer> verdicts = new TreeMap<>();
    for (Figure figure : figures.values()) verdicts.merge(verdict(figure, most), 1, Integer::sum);
    StringJoiner counts = new StringJoiner(". ");
    verdicts.forEach(
        (verdict, count) -> counts.add(verdict + ": " + count + " of " + figures.size()));
    Figure figure = figures.get(worst);
    line(figures.size() == 1
            ? List.of(label, unit.text(most), figure.text(unit), verdict(figure, most))
            : List.of(label, unit.text(most), worst + ": " + figure.text(unit), counts.toString()));
  }

  private void addDefaults() {
    String title = "Dunlin's slowdown at the defaults";
    heading(title);
    header(List.of("", "Switched in one JVM", "Against " + Unit.PERCENT.text(Target.SLOWDOWN),
        "Own account, warmed up", "Own account, whole runs"));
    List<Plot.Panel> panels = new ArrayList<>();
    for (Workload workload : Workload.values()) {
      SwitchedSlowdown switched = board.switched.get(workload);
      Figure whole = board.ownAccount.get(workload);
      List<Plot.Bar> bars = new ArrayList<>();
      List<String> cells = new ArrayList<>(List.of(workload.toString(), "", "", "", ""));
      if (switched != null) {
        bars.add(new Plot.Bar("Switched", Profiler.DUNLIN, switched.slowdown()));
        bars.add(new Plot.Bar("Own, warm", Profiler.DUNLIN, switched.ownAccount()));
        cells.set(1, switched.slowdown().text(Unit.PERCENT));
        cells.set(2, verdict(switched.slowdown(), Target.SLOWDOWN));
        cells.set(3, switched.ownAccount().text(Unit.PERCENT));
      }
      if (whole != null) {
        bars.add(new Plot.Bar("Own, whole", Profiler.DUNLIN, whole));
        cells.set(4, whole.text(Unit.PERCENT));
      }
      if (!bars.isEmpty()) {
        panels.add(new Plot.Panel(workload.toString(), Unit.PERCENT, bars));
        line(cells);
      }
    }
    addPlot("defaults", title, panels);
  }

  private void addTopic(Topic topic, List<Row> rows) {
    boolean hasBase = rows.stream().anyMatch(row -> row.base() != null);
    boolean hasTarget = rows.stream().anyMatch(row -> row.target() != null);
    List<Profiler> profilers =
        Profiler.REAL.stream()
            .filter(each -> rows.stream().anyMatch(row -> row.series().containsKey(each)))
            .toList();
    heading(topic.title);
    header(cells("", hasBase ? "No profiler" : null,
        profilers.stream().map(Profiler::toString).toList(),
        hasTarget ? "Ratio for the target" : null, "Standing"));
    for (Row row : rows) {
      List<String> figures =
          profilers.stream()
              .map(each -> row.series().containsKey(each) ? row.figure(each).text(row.unit()) : "")
              .toList();
      line(cells(row.label(), row.base(), figures, hasTarget ? ratio(row) : null, row.standing()));
    }
    if (board.notes.containsKey(topic))
      text.append("\n- ").append(String.join("\n- ", board.notes.get(topic))).append('\n');
    addPlot(topic.plotName, topic.title, rows.stream().map(BoardText::panel).toList());
  }

  private static List<String> cells(
      String label, String base, List<String> figures, String ratio, String standing) {
    List<String> cells = new ArrayList<>(List.of(label));
    if (base != null)
      cells.add(base);
    cells.addAll(figures);
    if (ratio != null)
      cells.add(ratio);
    cells.add(standing);
    return cells;
  }

  private static String ratio(Row row) {
    if (row.target() == null)
      return "";
    return row.ratio().text(Unit.RATIO) + ". " + verdict(row.ratio(), row.target().ratio);
  }

  private static String verdict(Figure figure, double most) {
    return (figure.value() <= most ? "Met" : "**Missed**")
        + (figure.straddles(most) ? ", within noise" : "");
  }

  private static Plot.Panel panel(Row row) {
    return new Plot.Panel(row.label(), row.unit(),
        row.series()
            .keySet()
            .stream()
            .map(each -> new Plot.Bar(each.toString(), each, row.figure(each)))
            .toList());
  }

  private void addPlot(String name, String title, List<Plot.Panel> panels) {
    String path = "performance-" + name + ".svg";
    plots.put(path, Plot.draw(title, panels));
    text.append("\n![").append(title).append("](").append(path).append(")\n");
  }

  private void heading(String title) {
    text.append("\n### ").append(title).append("\n\n");
  }

  private void header(List<String> cells) {
    line(cells);
    text.append("|---".repeat(cells.size())).append("|\n");
  }

  private void line(List<String> cells) {
    text.append(("| " + String.join(" | ", cells) + " |\n").replace("  ", " "));
  }
}
