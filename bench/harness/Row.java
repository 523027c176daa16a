package harness;

import static harness.Profiler.DUNLIN;

import harness.Table.Unit;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * One figure for Dunlin and its peers, round by round. Less is better.
 *
 * @param base for figures that are added to a run with no profiler, that run's own; else null
 * @param target null if it has none
 */
record Row(String label, Unit unit, Map<Profiler, Series> series, String base, Target target) {
  static Row of(String label, Unit unit, List<Profiler> profilers, Function<Profiler, Series> of) {
    Map<Profiler, Series> series = new EnumMap<>(Profiler.class);
    for (Profiler profiler : profilers) series.put(profiler, of.apply(profiler));
    return new Row(label, unit, series, null, null);
  }

  /** What each profiler adds to the run without one in the same round. */
  static <R> Row added(
      String label, Unit unit, Rounds<Profiler, R> rounds, ToDoubleFunction<R> figure) {
    Series none = rounds.series(Profiler.NONE, figure);
    return of(label, unit, Profiler.REAL, each -> rounds.series(each, figure).minus(none))
        .withBase(Figure.median(none).text(unit));
  }

  Row withBase(String text) {
    return new Row(label, unit, series, text, target);
  }

  Row withTarget(Target wanted) {
    return new Row(label, unit, series, base, wanted);
  }

  Figure figure(Profiler profiler) {
    return base == null ? Figure.median(series.get(profiler)) : Figure.mean(series.get(profiler));
  }

  Figure ratio() {
    return Figure.median(series.get(DUNLIN).over(series.get(target.peer)));
  }

  /** Where Dunlin stands. A lead is judged against the best peer. */
  String standing() {
    List<Profiler> peers = series.keySet()
                               .stream()
                               .filter(each -> each != DUNLIN)
                               .sorted(Comparator.comparingDouble(each -> figure(each).value()))
                               .toList();
    double own = figure(DUNLIN).value();
    List<Profiler> better = peers.stream().filter(each -> figure(each).value() < own).toList();
    if (!better.isEmpty()) {
      return "**Loses** to "
          + better.stream()
                .map(each -> each + noiseNote(each))
                .collect(Collectors.joining("; to "));
    }
    return figure(peers.getFirst()).value() == own ? "Level"
                                                   : "Leads" + noiseNote(peers.getFirst());
  }

  // Amounts are compared by their ratio, which the machine's speed leaves alone.
  private String noiseNote(Profiler peer) {
    Series own = series.get(DUNLIN), other = series.get(peer);
    boolean areAmounts = base == null && own.percentile(1) > 0 && other.percentile(1) > 0;
    Series difference = areAmounts ? own.over(other).map(Math::log) : own.minus(other);
    return Interval.of(difference).excludesZero() ? "" : ", within noise";
  }
}
