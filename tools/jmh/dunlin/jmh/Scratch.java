package dunlin.jmh;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.List;

/** A temporary folder with all that one JVM recorded, and the times that it measured. */
final class Scratch implements AutoCloseable {
  private static final String PROPERTY = "dunlin.jmh.scratch";

  // JMH says nothing when a fork fails, so its folder goes with the next one, or at exit.
  private static Scratch latest;

  private final Path folder;

  private Scratch(Path folder) {
    this.folder = folder;
  }

  static synchronized Scratch create() throws IOException {
    if (latest == null)
      Runtime.getRuntime().addShutdownHook(new Thread(Scratch::closeLatest));
    closeLatest();
    latest = new Scratch(Files.createTempDirectory("dunlin-jmh-").toAbsolutePath());
    return latest;
  }

  private static synchronized void closeLatest() {
    if (latest != null)
      latest.close();
  }

  /** The JVM's flag that hands this folder to a fork. */
  String flag() {
    return "-D" + PROPERTY + "=" + folder;
  }

  static boolean isInFork() {
    return System.getProperty(PROPERTY) != null;
  }

  static Scratch ofThisFork() {
    return new Scratch(Paths.get(System.getProperty(PROPERTY)));
  }

  Path recording() {
    return folder.resolve("recording");
  }

  Path excerpt() {
    return folder.resolve("excerpt");
  }

  /** Adds a measured time, as FROM..TO. */
  void addRange(String range) throws IOException {
    Files.write(folder.resolve("ranges"), Collections.singleton(range), StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  List<String> ranges() throws IOException {
    Path file = folder.resolve("ranges");
    return Files.exists(file) ? Files.readAllLines(file) : Collections.emptyList();
  }

  /** Notes that the ranges are whole iterations, with their set-up and tear-down. */
  void markCoarse() throws IOException {
    Files.write(folder.resolve("coarse"), new byte[0]);
  }

  boolean isCoarse() {
    return Files.exists(folder.resolve("coarse"));
  }

  @Override
  public void close() {
    delete(folder.toFile());
  }

  private static void delete(File file) {
    File[] children = file.listFiles();
    for (int i = 0; children != null && i < children.length; i++) delete(children[i]);
    file.delete();
  }
}
