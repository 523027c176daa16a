package dunlin.jmh;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;

/** How a program ended, and all that it printed. */
final class Outcome {
  final boolean succeeded;
  final String output;

  private Outcome(boolean succeeded, String output) {
    this.succeeded = succeeded;
    this.output = output;
  }

  static Outcome of(ProcessBuilder program) throws IOException {
    Process process = program.redirectErrorStream(true).start();
    process.getOutputStream().close();
    try (InputStream printed = process.getInputStream()) {
      ByteArrayOutputStream output = new ByteArrayOutputStream();
      byte[] buffer = new byte[8192];
      for (int size; (size = printed.read(buffer)) >= 0;) output.write(buffer, 0, size);
      return new Outcome(process.waitFor() == 0, output.toString("UTF-8"));
    } catch (InterruptedException e) {
      process.destroy();
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while running " + program.command().get(0));
    }
  }

  /** The output of a program that succeeded. */
  String orThrow() throws IOException {
    if (!succeeded)
      throw new IOException(output.trim());
    return output;
  }
}
