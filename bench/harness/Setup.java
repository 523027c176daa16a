package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Where things are, and how much to run.
 *
 * @param kit the programs and libraries that bench/run gathered
 * @param cache holds the JDKs
 * @param docs the folder of the manual
 * @param runs holds a folder for each process that is measured
 */
record Setup(Path kit, Path cache, Path docs, Path runs, Options options) {
  static Setup create(Path kit, Path cache, Path docs, Options options) throws IOException {
    return new Setup(kit, cache, docs, Files.createTempDirectory(cache, "bench-"), options);
  }

  String program(String name) {
    return kit.resolve("bin").resolve(name).toString();
  }

  String library(String name) {
    return kit.resolve("lib").resolve(name).toString();
  }

  Path jdk(int version) {
    return cache.resolve("jdk" + version + "/lib/jvm");
  }

  Path jdk() {
    return jdk(options.jdk());
  }

  /** The JVM arguments that run a class of bench/workloads. */
  List<String> workload(String name, long amount) {
    return workload(name, Long.toString(amount));
  }

  List<String> workload(String name, String amount) {
    return List.of("-cp", library("workloads.jar"), "workloads." + name, amount);
  }

  Path newFolder(String label) throws IOException {
    return Files.createTempDirectory(runs, label.replaceAll("\\W+", "-") + "-");
  }

  int rounds(int usual) {
    return options.rounds().orElse(usual);
  }

  long scaled(long amount) {
    return Math.max(1, Math.round(amount * options.scale()));
  }
}
