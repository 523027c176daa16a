package harness;

import java.util.Locale;

/** Prints figures with their spread and their targets. */
final class Table {
  enum Unit {
    RATIO("x", 1),
    PERCENT("%", 100),
    FINE_PERCENT("%", 100),
    COUNT("", 1),
    SECONDS(" s", 1),
    MILLISECONDS(" ms", 1e3),
    MICROSECONDS(" us", 1e6),
    NANOSECONDS(" ns", 1e9),
    KILOBYTES(" kB", 1e-3),
    MEGABYTES(" MB", 1e-6),
    PER_SECOND("/s", 1);

    private final String suffix;
    private final double factor; // from seconds, bytes or a plain number

    Unit(String suffix, double factor) {
      this.suffix = suffix;
      this.factor = factor;
    }

    String format(double value) {
      double shown = value * factor;
      int decimals = this == COUNT || Math.abs(shown) >= 100 ? 0 : this == FINE_PERCENT ? 3 : 2;
      return String.format(Locale.ROOT, "%." + decimals + "f", shown);
    }

    /** For a page: about three digits, and a true minus sign. */
    String digits(double value) {
      double shown = value * factor, size = Math.abs(shown);
      int decimals = this == COUNT || size == 0 || size >= 100 ? 0 : size >= 10 ? 1 : 2;
      return String.format(Locale.ROOT, "%,." + decimals + "f", shown).replace('-', '−');
    }

    String text(double value) {
      return digits(value) + suffix.replace("x", "×").replace("us", "µs");
    }
  }

  private Table() {}

  static void title(String title) {
    System.out.println("\n" + title);
  }

  static void note(String note) {
    System.out.println("  " + note);
  }

  static void row(String label, Series series, Unit unit) {
    note(cells(label, series, unit).stripTrailing());
  }

  /** A row whose median should be at most the target. */
  static void row(String label, Series series, Unit unit, double target) {
    note(cells(label, series, unit) + " target " + unit.format(target) + unit.suffix + ": "
        + (series.median() <= target ? "met" : "MISSED"));
  }

  private static String cells(String label, Series series, Unit unit) {
    String spread = series.size() == 1 ? ""
                                       : "(" + unit.format(series.percentile(10)) + " to "
            + unit.format(series.percentile(90)) + ")";
    return cells(label, series.median(), spread, unit);
  }

  static String cells(String label, double value, String spread, Unit unit) {
    return String.format("%-50s %10s %-19s", label, unit.format(value) + unit.suffix, spread);
  }
}
