package dunlin.jmh;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.openjdk.jmh.profile.ProfilerException;

/** The command and the agent that belong together. */
final class Installation {
  private static final String COMMAND = "bin/dunlin";

  final Path command;
  private final Path agent;

  private Installation(Path command) {
    this.command = command;
    this.agent = command.resolveSibling("../lib/libdunlin.so").normalize();
  }

  /** A place that the user names must be right. The others are only tried. */
  static Installation find(Path home) throws ProfilerException {
    String variable = System.getenv("DUNLIN_HOME");
    if (home != null)
      return named("home", home);
    Installation found = besideJar();
    if (found == null && variable != null && !variable.isEmpty())
      return named("DUNLIN_HOME", Paths.get(variable));
    if (found == null)
      found = onPath();
    if (found == null) {
      throw new ProfilerException("dunlin: cannot find the command and the agent. Put dunlin on "
          + "the PATH, or name the folder that it is installed in with DUNLIN_HOME=DIR or "
          + "-prof dunlin:home=DIR");
    }
    return found;
  }

  private static Installation named(String source, Path home) throws ProfilerException {
    Installation found = at(home.resolve(COMMAND));
    if (found != null)
      return found;
    throw new ProfilerException(
        "dunlin: " + source + "=" + home + " has no " + COMMAND + " and lib/libdunlin.so");
  }

  // In the Debian package, the command is a link to the folder that has the agent.
  private static Installation at(Path command) {
    try {
      Installation found = new Installation(command.toRealPath());
      return Files.isExecutable(found.command) && Files.isRegularFile(found.agent) ? found : null;
    } catch (IOException absent) {
      return null;
    }
  }

  private static Installation besideJar() {
    CodeSource source = Installation.class.getProtectionDomain().getCodeSource();
    if (source == null || source.getLocation() == null)
      return null;
    try {
      Path folder = new File(source.getLocation().toURI()).toPath().toRealPath().getParent();
      boolean isInstalled = folder != null && folder.endsWith("share/java");
      return isInstalled ? at(folder.resolve("../../" + COMMAND)) : null;
    } catch (IOException | URISyntaxException | IllegalArgumentException notAFile) {
      return null;
    }
  }

  private static Installation onPath() {
    for (String folder : System.getenv().getOrDefault("PATH", "").split(":")) {
      File command = new File(folder, "dunlin");
      Installation found = command.isFile() ? at(command.toPath()) : null;
      if (found != null)
        return found;
    }
    return null;
  }

  /** The JVM's flag that loads the agent with these options, each NAME or NAME=VALUE. */
  String agentFlag(List<String> options) {
    StringJoiner flag = new StringJoiner(",", "-agentpath:" + agent + "=", "");
    for (String option : options) flag.add(option.replaceAll("[\\\\,\"]", "\\\\$0"));
    return flag.toString();
  }

  Outcome run(String... arguments) throws IOException {
    return run(Arrays.asList(arguments));
  }

  Outcome run(List<String> arguments) throws IOException {
    List<String> words = new ArrayList<>(arguments);
    words.add(0, command.toString());
    return Outcome.of(new ProcessBuilder(words));
  }
}
