package harness;

import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Measurements, usually one a round. Two series combine round by round, so that drift cancels. */
final class Series {
  private final double[] values;

  Series(DoubleStream values) {
    this.values = values.toArray();
  }

  static Series of(double... values) {
    return new Series(Arrays.stream(values));
  }

  Series map(DoubleUnaryOperator operator) {
    return new Series(stream().map(operator));
  }

  Series plus(Series other) {
    return combine(other, Double::sum);
  }

  Series minus(Series other) {
    return combine(other, (a, b) -> a - b);
  }

  Series over(Series other) {
    return combine(other, (a, b) -> a / b);
  }

  int size() {
    return values.length;
  }

  double median() {
    double[] sorted = sorted();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** By nearest rank. */
  double percentile(int percent) {
    return perMille(10 * percent);
  }

  double perMille(int thousandths) {
    return sorted()[(int) Math.ceilDiv((long) values.length * thousandths, 1000) - 1];
  }

  DoubleStream stream() {
    return Arrays.stream(values);
  }

  private double[] sorted() {
    return Arrays.stream(values).sorted().toArray();
  }

  private Series combine(Series other, DoubleBinaryOperator operator) {
    return new Series(IntStream.range(0, values.length)
                          .mapToDouble(i -> operator.applyAsDouble(values[i], other.values[i])));
  }
}
