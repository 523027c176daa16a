package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What the kernel says of a process that is running. */
record LiveProcess(long pid) {
  /** To the nanosecond, unlike the process's own total, but without the threads that have ended. */
  double threadsCpuSeconds() throws IOException {
    long nanos = 0;
    for (Path task : entries("task")) {
      nanos += Long.parseLong(Files.readString(task.resolve("schedstat")).split(" ")[0]);
    }
    return nanos / 1e9;
  }

  /** To the kernel's tick. */
  double cpuSeconds() {
    return ProcessHandle.of(pid)
               .flatMap(each -> each.info().totalCpuDuration())
               .orElseThrow()
               .toNanos()
        / 1e9;
  }

  long residentBytes() throws IOException {
    return Long.parseLong(lines("status", "VmRSS:").getFirst().split("\\s+")[1]) * 1024;
  }

  int descriptors() throws IOException {
    return entries("fd").size();
  }

  int timers() throws IOException {
    return lines("timers", "ID:").size();
  }

  private List<String> lines(String file, String prefix) throws IOException {
    return Files.readAllLines(path(file)).stream().filter(line -> line.startsWith(prefix)).toList();
  }

  private List<Path> entries(String folder) throws IOException {
    try (Stream<Path> entries = Files.list(path(folder))) {
      return entries.toList();
    }
  }

  private Path path(String name) {
    return Path.of("/proc", Long.toString(pid), name);
  }
}
