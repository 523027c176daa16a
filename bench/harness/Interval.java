package harness;

import harness.Table.Unit;

/** A mean over rounds, with Student's 95% interval. One round gives an endless one. */
record Interval(double mean, double margin) {
  // By degrees of freedom, from 1. Beyond them, the expansion below is right to two decimals.
  private static final double[] FIRST_QUANTILES = {12.706, 4.303, 3.182, 2.776};
  private static final double NORMAL_QUANTILE = 1.960;

  static Interval of(Series rounds) {
    int count = rounds.size();
    double mean = rounds.stream().sum() / count;
    if (count == 1)
      return new Interval(mean, Double.POSITIVE_INFINITY);
    double squares = rounds.stream().map(value -> (value - mean) * (value - mean)).sum();
    return new Interval(mean, quantile(count - 1) * Math.sqrt(squares / (count - 1) / count));
  }

  private static double quantile(int freedom) {
    if (freedom <= FIRST_QUANTILES.length)
      return FIRST_QUANTILES[freedom - 1];
    return NORMAL_QUANTILE + 2.372 / freedom + 2.823 / freedom / freedom
        + 2.556 / Math.pow(freedom, 3);
  }

  boolean excludesZero() {
    return Math.abs(mean) > margin;
  }

  void print(String label, Unit unit, String verdict) {
    String range = Double.isInfinite(margin)
        ? ""
        : "[" + unit.format(mean - margin) + " to " + unit.format(mean + margin) + "]";
    Table.note((Table.cells(label, mean, range, unit) + " " + verdict).stripTrailing());
  }
}
