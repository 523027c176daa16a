package harness;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The results of running some variants in turn, round after round. */
final class Rounds<V, R> {
  interface Trial<V, R> {
    R run(V variant) throws IOException, InterruptedException;
  }

  private final Map<V, List<R>> results = new HashMap<>();

  private Rounds() {}

  /** Each round starts one variant further on, so that none always goes first. */
  static <V, R> Rounds<V, R> interleave(int count, List<V> variants, Trial<V, R> trial)
      throws IOException, InterruptedException {
    Rounds<V, R> rounds = new Rounds<>();
    for (int round = 0; round < count; round++) {
      for (int turn = 0; turn < variants.size(); turn++) {
        V variant = variants.get((round + turn) % variants.size());
        R result = trial.run(variant);
        rounds.results.computeIfAbsent(variant, unused -> new ArrayList<>()).add(result);
      }
    }
    return rounds;
  }

  List<R> results(V variant) {
    return results.get(variant);
  }

  Series series(V variant, ToDoubleFunction<R> figure) {
    return new Series(results(variant).stream().mapToDouble(figure));
  }

  Series ratio(V variant, V base, ToDoubleFunction<R> figure) {
    return series(variant, figure).over(series(base, figure));
  }
}
