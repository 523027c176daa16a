package harness;

import harness.Table.Unit;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;

/** Draws panels of bars as SVG. It has its own background, so it can be read on any page. */
final class Plot {
  record Bar(String label, Profiler profiler, Figure figure) {}

  record Panel(String title, Unit unit, List<Bar> bars) {}

  private static final int COLUMNS = 2, MARGIN = 16, HEAD = 56;
  private static final int PANEL_WIDTH = 420, LABEL_WIDTH = 100, BAR_WIDTH = 180, LINE = 20;
  private static final String STYLE = String.join("\n", "<style>",
      "text { font: 12px system-ui, sans-serif; fill: #1f2328 }", ".title { font-weight: 600 }",
      ".faint { fill: #59636e }", ".page { fill: #fff }", ".error { stroke: #1f2328 }",
      ".zero { stroke: #818b98 }", ".DUNLIN { fill: #4493f8 }", ".ASYNC_PROFILER { fill: #db8b1a }",
      ".JFR { fill: #8c959f }", "@media (prefers-color-scheme: dark) {",
      "text { fill: #e6edf3 } .faint { fill: #9198a1 }",
      ".page { fill: #0d1117 } .error { stroke: #e6edf3 }", "}", "</style>\n");

  private final StringBuilder svg = new StringBuilder();

  private Plot() {}

  static String draw(String title, List<Panel> panels) {
    int mostBars = panels.stream().mapToInt(panel -> panel.bars().size()).max().orElseThrow();
    int panelHeight = (mostBars + 1) * LINE + MARGIN;
    int width = COLUMNS * PANEL_WIDTH + MARGIN;
    int height = HEAD + Math.ceilDiv(panels.size(), COLUMNS) * panelHeight;
    Plot plot = new Plot();
    plot.add(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d' role='img'>",
        width, height);
    plot.add("<title>%s</title>", title);
    plot.svg.append(STYLE);
    plot.add("<rect class='page' width='%d' height='%d' rx='6'/>", width, height);
    plot.text("title", MARGIN, 24, title);
    plot.text("faint", MARGIN, 42,
        "Less is better. Each panel has its own scale. Error bars are the bounds in the table.");
    for (int i = 0; i < panels.size(); i++) {
      plot.drawPanel(
          panels.get(i), MARGIN + i % COLUMNS * PANEL_WIDTH, HEAD + i / COLUMNS * panelHeight);
    }
    plot.add("</svg>");
    return plot.svg.toString();
  }

  private void drawPanel(Panel panel, int left, int top) {
    text("title", left, top + 14, panel.title());
    DoubleUnaryOperator place = scale(panel, left + LABEL_WIDTH);
    double zero = place.applyAsDouble(0);
    int y = top + LINE;
    for (Bar bar : panel.bars()) {
      Figure figure = bar.figure();
      double end = place.applyAsDouble(figure.value());
      text("label", left, y + 14, bar.label());
      add("<rect class='%s' x='%.1f' y='%d' width='%.1f' height='14'/>", bar.profiler().name(),
          Math.min(zero, end), y + 3, Math.abs(end - zero));
      if (figure.hasBounds()) {
        add("<path class='error' d='M%.1f %d v8 m0 -4 H%.1f m0 -4 v8' fill='none'/>",
            place.applyAsDouble(figure.low()), y + 6, place.applyAsDouble(figure.high()));
      }
      text(figure.isNoise() ? "faint" : "value", left + LABEL_WIDTH + BAR_WIDTH + 8, y + 14,
          panel.unit().text(figure.value()) + (figure.isNoise() ? ", noise" : ""));
      y += LINE;
    }
    add("<path class='zero' d='M%.1f %d V%d'/>", zero, top + LINE, y);
  }

  /** From a value to its place, with room for zero and every error bar. */
  private static DoubleUnaryOperator scale(Panel panel, int left) {
    double least = 0, most = 0;
    for (Bar bar : panel.bars()) {
      Figure figure = bar.figure();
      least = Math.min(least, figure.hasBounds() ? figure.low() : figure.value());
      most = Math.max(most, figure.hasBounds() ? figure.high() : figure.value());
    }
    double from = least, span = most > least ? most - least : 1;
    return value -> left + (value - from) / span * BAR_WIDTH;
  }

  private void text(String style, int x, int y, String words) {
    add("<text class='%s' x='%d' y='%d'>%s</text>", style, x, y, words);
  }

  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
