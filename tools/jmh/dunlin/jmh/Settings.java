package dunlin.jmh;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.profile.ProfilerException;

/** The options as typed. Those that are not the profiler's own are for the agent to judge. */
final class Settings {
  // A semicolon, but none inside a descriptor; or the comma of the agent's own lists.
  private static final String SEPARATOR = ";(?![^(;=]*(;[^(;=]*){0,64}\\))|,(?=\\s*\\w+\\s*=)";
  private static final int LONGEST_SERVICE = 80; // characters, of up to three bytes

  final String typed;
  final Path dir;
  final Path home; // null when not given
  final boolean wantsHelp;

  private final List<String> forAgent = new ArrayList<>(); // each NAME=VALUE
  private final Map<String, String> latest = new HashMap<>();

  Settings(String typed) throws ProfilerException {
    this.typed = typed == null ? "" : typed;
    for (String option : this.typed.split(SEPARATOR)) {
      if (option.trim().isEmpty())
        continue;
      String[] parts = option.split("=", 2);
      String name = parts[0].trim().toLowerCase(Locale.ROOT).replaceFirst("^out$", "dir");
      String value = parts.length == 2 ? unquoted(parts[1].trim()) : null;
      latest.put(name, value);
      if (!name.matches("dir|home|help"))
        forAgent.add(value == null ? name : name + "=" + value);
    }
    wantsHelp = latest.containsKey("help");
    dir = latest.containsKey("dir") ? path("dir") : Paths.get("dunlin-jmh");
    home = latest.containsKey("home") ? path("home") : null;
  }

  private static String unquoted(String value) {
    return value.replaceFirst("^\"(.*)\"$", "$1");
  }

  private Path path(String name) throws ProfilerException {
    String value = latest.get(name);
    if (value == null || value.isEmpty())
      throw new ProfilerException("dunlin: " + name + " needs a folder, as in " + name + "=DIR");
    try {
      boolean isAtHome = value.startsWith("~/");
      return isAtHome ? Paths.get(System.getProperty("user.home"), value.substring(2))
                      : Paths.get(value);
    } catch (InvalidPathException e) {
      throw new ProfilerException("dunlin: bad " + name + ": " + e.getMessage());
    }
  }

  /** The last value of an option in lower case: "on" if it was bare, and "" if it was not given. */
  String valueOf(String name) {
    String value = latest.getOrDefault(name, "");
    return value == null ? "on" : value.toLowerCase(Locale.ROOT);
  }

  boolean switchesOn(String source) {
    return !valueOf(source).matches("|off");
  }

  /** The agent's options for one JVM of a benchmark. Fork 0 is JMH's own JVM. */
  List<String> forAgent(BenchmarkParams benchmark, int fork, Path out) {
    String name = benchmark.getBenchmark();
    return forAgent(name.substring(Math.max(0, name.length() - LONGEST_SERVICE)), fork, out);
  }

  List<String> forAgent(String service, int fork, Path out) {
    List<String> options = new ArrayList<>();
    options.add("service=" + service);
    options.add("label=fork:" + fork);
    options.addAll(forAgent);
    options.add("out=" + out.toString().replace("%", "%%"));
    return options;
  }
}
