package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads what workloads.Heartbeat prints. */
final class Heartbeats {
  private Heartbeats() {}

  /** Over the heartbeat's reports that overlap the window. */
  static double longestPause(Path beats, long from, long to) throws IOException {
    return Files.readAllLines(beats)
               .stream()
               .filter(line -> line.startsWith("pause "))
               .map(line -> line.split(" "))
               .filter(words -> Long.parseLong(words[1]) <= to && Long.parseLong(words[2]) >= from)
               .mapToLong(words -> Long.parseLong(words[3]))
               .max()
               .orElseThrow(() -> new IOException(beats + " has no heartbeat in the window"))
        / 1e9;
  }
}
