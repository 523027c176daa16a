package dunlin.jmh;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.openjdk.jmh.infra.BenchmarkParams;

/** One benchmark's folder, which gets the measured time of each of its JVMs. */
final class Recording {
  // Each becomes a file.
  private static final int MOST_RANGES = 1000;

  private final Settings settings;
  private final Installation installation;
  private final Set<String> notes = new LinkedHashSet<>();
  private Path folder; // null until there is something to keep
  private int jvms;
  private int iterations;

  Recording(Settings settings, Installation installation) {
    this.settings = settings;
    this.installation = installation;
  }

  /** Gives the summary of all JVMs so far. A failure is told there, and costs no score. */
  Summary add(BenchmarkParams benchmark, Scratch scratch) {
    jvms++;
    String text = "";
    try {
      keep(benchmark, scratch);
    } catch (IOException e) {
      notes.add("A fork's recording is missing: " + e);
    }
    try {
      if (folder != null)
        text = new Tables(settings, installation, folder).describe(iterations);
    } catch (IOException e) {
      notes.add("The recording is in " + folder + ", but cannot be shown: " + e);
    }
    for (String note : notes) text += "Note: " + note + "\n";
    return new Summary(jvms, text);
  }

  private void keep(BenchmarkParams benchmark, Scratch scratch) throws IOException {
    List<String> ranges = scratch.ranges();
    if (ranges.isEmpty())
      throw new IOException("the profiler did not start in it");
    List<String> arguments = new ArrayList<>(Arrays.asList(
        "save", scratch.recording().toString(), "--output", scratch.excerpt().toString()));
    for (String range : joined(ranges)) arguments.add("--range=" + range);
    installation.run(arguments).orThrow();

    if (folder == null)
      folder = share(Folders.create(settings.dir, benchmark), "rwxr-x---", "rwx------");
    try (DirectoryStream<Path> segments = Files.newDirectoryStream(scratch.excerpt())) {
      for (Path segment : segments) {
        Path copy = Files.copy(segment, folder.resolve(segment.getFileName()));
        share(copy, "rw-r-----", "rw-------");
      }
    }
    iterations += ranges.size();
    if (scratch.isCoarse())
      notes.add("Set-up and tear-down are included, since JMH did not use Dunlin's executor.");
    if (benchmark.getForks() <= 0)
      notes.add("Without forks the agent comes late, so inlined methods and lines are less exact.");
  }

  private List<String> joined(List<String> ranges) {
    int step = (ranges.size() + MOST_RANGES - 1) / MOST_RANGES;
    if (step > 1)
      notes.add("Past " + MOST_RANGES + " iterations a fork, time between them is included.");
    List<String> joined = new ArrayList<>();
    for (int first = 0; first < ranges.size(); first += step) {
      String last = ranges.get(Math.min(first + step, ranges.size()) - 1);
      joined.add(ranges.get(first).split("\\.\\.")[0] + ".." + last.split("\\.\\.")[1]);
    }
    return joined;
  }

  private Path share(Path path, String withGroup, String alone) throws IOException {
    String mode = settings.valueOf("share").equals("group") ? withGroup : alone;
    try {
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
    } catch (IOException e) {
      notes.add("This file system does not let the recording's permissions be set.");
    }
    return path;
  }
}
