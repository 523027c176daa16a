package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The lines "NAME NUMBER" of a file: a workload's results, or collapsed stacks. */
record Facts(Path file, Map<String, Double> numbers) {
  static Facts read(Path file) throws IOException {
    Map<String, Double> numbers = new HashMap<>();
    for (String line : Files.readAllLines(file)) {
      int space = line.lastIndexOf(' ');
      if (space > 0 && line.substring(space + 1).matches("-?\\d[-\\d.E]*"))
        numbers.put(line.substring(0, space), Double.valueOf(line.substring(space + 1)));
    }
    return new Facts(file, numbers);
  }

  /** A value of Dunlin's exact timing, for each timed method. */
  static Facts ofTiming(Setup setup, Path folder, String value, String threads)
      throws IOException, InterruptedException {
    return exported(
        setup, folder, "--event", "time", "--value", value, "--thread", threads, "--frames", "1");
  }

  /** The collapsed stacks of the recording that Dunlin wrote in the folder. */
  static Facts exported(Setup setup, Path folder, String... selectors)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(setup.program("dunlin"), "export",
        folder.resolve(Profiler.OUTPUT).toString(), "--format", "collapsed"));
    command.addAll(List.of(selectors));
    return read(Child.run(setup, command.toArray(String[] ::new)).output());
  }

  double get(String name) throws IOException {
    Double number = numbers.get(name);
    if (number == null)
      throw new IOException(file + " has no " + name);
    return number;
  }
}
