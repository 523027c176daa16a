package harness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Holds each profiler's picture of workloads.KnownSplit against the threads' own meters. */
final class AccuracyBenchmark {
  private static final String TYPE = "workloads.KnownSplit.";
  private static final List<String> COMPUTING =
      List.of("computeMost", "computeSome", "computeLeast");
  private static final List<String> ALLOCATING =
      List.of("allocateSmall", "allocateMedium", "allocateLarge");

  /** The share that went to the wrong method, and how far off the sum of all three is. */
  record Errors(double split, double total) {}

  record Run(Errors cpu, Errors allocation) {}

  private AccuracyBenchmark() {}

  static Rounds<Profiler, Run> measure(Setup setup) throws IOException, InterruptedException {
    return Rounds.interleave(setup.rounds(3), Profiler.REAL, profiler -> run(setup, profiler));
  }

  private static Run run(Setup setup, Profiler profiler) throws IOException, InterruptedException {
    Path folder = profiler.newFolder(setup, "accuracy");
    List<String> command = profiler.java(setup, setup.workload("KnownSplit", setup.scaled(3000)));
    Facts truth = Facts.read(Child.run(setup, folder, command).output());
    Samples samples = Samples.read(setup, profiler, folder);
    Series nanos = new Series(COMPUTING.stream().mapToDouble(
        method -> samplesIn(samples, TYPE + method) * Samples.CPU_INTERVAL_SECONDS * 1e9));
    Series bytes = new Series(ALLOCATING.stream().mapToDouble(
        method -> samples.allocated().getOrDefault(TYPE + method, 0.0)));
    return new Run(errors(nanos, truth, COMPUTING), errors(bytes, truth, ALLOCATING));
  }

  private static long samplesIn(Samples samples, String method) {
    return samples.cpu()
        .entrySet()
        .stream()
        .filter(stack -> stack.getKey().contains(method))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }

  private static Errors errors(Series recorded, Facts truth, List<String> methods)
      throws IOException {
    double[] amounts = new double[methods.size()];
    for (int i = 0; i < amounts.length; i++) amounts[i] = truth.get(methods.get(i));
    Series real = Series.of(amounts);
    double recordedSum = recorded.stream().sum(), realSum = real.stream().sum();
    if (recordedSum == 0)
      throw new IOException("no sample is in " + methods + ", beside " + truth.file());
    Series misplaced =
        recorded.map(each -> each / recordedSum).minus(real.map(each -> each / realSum));
    return new Errors(
        misplaced.stream().map(Math::abs).sum() / 2, Math.abs(recordedSum / realSum - 1));
  }
}
