package dunlin.jmh;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Gives each benchmark, mode and set of parameters a new folder with a harmless name. */
final class Folders {
  private static final int LONGEST_NAME = 200;

  private Folders() {}

  static Path create(Path dir, BenchmarkParams benchmark) throws IOException {
    if (!Files.isDirectory(dir))
      Files.createDirectories(dir);
    String name = name(benchmark);
    for (int run = 1;; run++) {
      try {
        return Files.createDirectory(dir.resolve(run == 1 ? name : name + "-run" + run));
      } catch (FileAlreadyExistsException earlier) {
        // It is kept.
      }
    }
  }

  private static String name(BenchmarkParams benchmark) {
    String exact = benchmark.getBenchmark() + "-" + benchmark.getMode();
    String safe = harmless(exact);
    for (String key : benchmark.getParamsKeys()) {
      exact += "-" + key + "=" + benchmark.getParam(key);
      safe += "-" + harmless(key) + "=" + harmless(benchmark.getParam(key));
    }
    if (safe.equals(exact) && safe.length() <= LONGEST_NAME)
      return safe;
    String hash = UUID.nameUUIDFromBytes(exact.getBytes(StandardCharsets.UTF_8)).toString();
    return safe.substring(0, Math.min(safe.length(), LONGEST_NAME)) + "-" + hash.substring(0, 8);
  }

  private static String harmless(String text) {
    return text.replaceAll("[^A-Za-z0-9._-]|\\.\\.+", "_");
  }
}
