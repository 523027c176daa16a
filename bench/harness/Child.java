package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A measured process. It runs in a folder, where its output goes to files. */
final class Child implements AutoCloseable {
  record Result(double seconds, double cpuSeconds, double peakBytes, Path output) {}

  private static final long PATIENCE_MINUTES = 10;

  private final Path folder;
  private final Process process;

  Child(Setup setup, Path folder, List<String> command) throws IOException {
    this.folder = folder;
    List<String> measured = new ArrayList<>(List.of(setup.program("measure"), "usage"));
    measured.addAll(command);
    ProcessBuilder builder = new ProcessBuilder(measured).directory(folder.toFile());
    builder.redirectOutput(output().toFile()).redirectError(folder.resolve("stderr").toFile());
    builder.environment().keySet().removeAll(
        List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
    process = builder.start();
  }

  static Result run(Setup setup, Path folder, List<String> command)
      throws IOException, InterruptedException {
    try (Child child = new Child(setup, folder, command)) {
      return child.finish();
    }
  }

  /** Runs a command in a folder of its own. */
  static Result run(Setup setup, String... command) throws IOException, InterruptedException {
    Path folder = setup.newFolder(Path.of(command[0]).getFileName().toString());
    return run(setup, folder, List.of(command));
  }

  /** Writes a line to the process's input. */
  void send(String line) throws IOException {
    process.outputWriter().append(line).append('\n').flush();
  }

  /** Waits for a whole line of output that matches the pattern. */
  String awaitLine(String pattern) throws IOException, InterruptedException {
    return awaitLine(output(), pattern);
  }

  String awaitErrorLine(String pattern) throws IOException, InterruptedException {
    return awaitLine(folder.resolve("stderr"), pattern);
  }

  private String awaitLine(Path file, String pattern) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(PATIENCE_MINUTES);
    while (!process.waitFor(50, TimeUnit.MILLISECONDS) && System.nanoTime() < deadline) {
      String text = Files.readString(file);
      for (String line : text.substring(0, text.lastIndexOf('\n') + 1).split("\n")) {
        if (line.matches(pattern))
          return line;
      }
    }
    throw failure("never became ready");
  }

  /** The measured process, once it is ready. */
  LiveProcess live() throws IOException {
    List<ProcessHandle> children = process.children().toList();
    if (children.isEmpty())
      throw failure("has ended");
    return new LiveProcess(children.getFirst().pid());
  }

  /** Ends the process's input and waits for it to succeed. */
  Result finish() throws IOException, InterruptedException {
    process.getOutputStream().close();
    return await();
  }

  /** Waits for the process to succeed, with its input still open. */
  Result await() throws IOException, InterruptedException {
    if (!process.waitFor(PATIENCE_MINUTES, TimeUnit.MINUTES))
      throw failure("did not end");
    if (process.exitValue() != 0)
      throw failure("ended with status " + process.exitValue());
    String[] usage = Files.readString(folder.resolve("usage")).trim().split(" ");
    return new Result(Double.parseDouble(usage[0]), Double.parseDouble(usage[1]),
        Double.parseDouble(usage[2]), output());
  }

  /** Sends the process SIGTERM and waits for it to succeed. */
  Result terminate() throws IOException, InterruptedException {
    process.children().forEach(ProcessHandle::destroy);
    return finish();
  }

  @Override
  public void close() {
    if (process.isAlive())
      process.descendants().forEach(ProcessHandle::destroyForcibly);
  }

  private Path output() {
    return folder.resolve("stdout");
  }

  private IOException failure(String what) throws IOException {
    return new IOException("the process in " + folder + " " + what + "\n"
        + Files.readString(folder.resolve("stderr")));
  }
}
