package harness;

import harness.Table.Unit;

/**
 * A value with its uncertainty.
 *
 * @param isInterval whether the bounds are a 95% interval, and not the rounds' spread
 */
record Figure(double value, double low, double high, boolean isInterval) {
  static Figure median(Series rounds) {
    return new Figure(rounds.median(), rounds.percentile(10), rounds.percentile(90), false);
  }

  static Figure mean(Series rounds) {
    Interval interval = Interval.of(rounds);
    return new Figure(interval.mean(), interval.mean() - interval.margin(),
        interval.mean() + interval.margin(), true);
  }

  boolean hasBounds() {
    return low < high && Double.isFinite(high - low);
  }

  boolean straddles(double threshold) {
    return low < threshold && threshold < high;
  }

  boolean isNoise() {
    return isInterval && straddles(0);
  }

  String text(Unit unit) {
    String bounds = !hasBounds() ? ""
        : isInterval             ? " [" + unit.digits(low) + ", " + unit.digits(high) + "]"
                                 : " (" + unit.digits(low) + " to " + unit.digits(high) + ")";
    return unit.text(value) + bounds + (isNoise() ? ", within noise" : "");
  }
}
