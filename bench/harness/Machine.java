package harness;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Describes what the benchmarks run on. */
final class Machine {
  private Machine() {}

  static String describe(Setup setup) throws IOException {
    Path cpu = Path.of("/proc/cpuinfo");
    OperatingSystemMXBean system =
        (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    return String.format(Locale.ROOT, "%d %s (%s), %.0f GiB of memory, Linux %s, JDK %s, %s",
        system.getAvailableProcessors(),
        field(cpu, "flags").contains("hypervisor") ? "virtual cores" : "cores",
        field(cpu, "model name"), system.getTotalMemorySize() / (double) (1 << 30),
        system.getVersion().replaceFirst("(\\d+\\.\\d+).*", "$1"),
        field(setup.jdk().resolve("release"), "JAVA_VERSION").replace("\"", ""),
        System.getProperty("user.name").equals("root") ? "as root" : "without privileges");
  }

  private static String field(Path file, String name) throws IOException {
    return Files.readAllLines(file)
        .stream()
        .map(line -> line.split("\\s*[:=]\\s*", 2))
        .filter(parts -> parts.length == 2 && parts[0].equals(name))
        .map(parts -> parts[1])
        .findFirst()
        .orElse("unknown");
  }
}
