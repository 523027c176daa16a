package dunlin.jmh;

import java.util.Collections;
import java.util.Comparator;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.Aggregator;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.ResultRole;

/** The text that JMH prints for a benchmark. Each fork's covers those before, so the last holds. */
final class Summary extends Result<Summary> {
  private static final long serialVersionUID = 1;

  private final int forks;
  private final String text;

  Summary(int forks, String text) {
    super(ResultRole.SECONDARY, "dunlin", of(Double.NaN), "---", AggregationPolicy.AVG);
    this.forks = forks;
    this.text = text;
  }

  @Override
  protected Aggregator<Summary> getThreadAggregator() {
    return getIterationAggregator();
  }

  @Override
  protected Aggregator<Summary> getIterationAggregator() {
    return all -> Collections.max(all, Comparator.comparingInt(summary -> summary.forks));
  }

  @Override
  public String toString() {
    return "(text only)";
  }

  @Override
  public String extendedInfo() {
    return text;
  }
}
