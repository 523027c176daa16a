package dunlin.jmh;

import java.io.IOException;
import java.util.stream.Stream;

/**
 * Makes the agent write what it holds. A sample bears its own time, but sums and levels bear that
 * of their writing, so they need this at each end of a window.
 */
final class Flusher {
  // The agent writes before it answers. A waiting shell asks, since starting a process from Java
  // would show in the profile.
  private static final String SCRIPT = "while read -r _; do \"$0\" status \"$1\" >/dev/null; "
      + "echo $?; done";

  private final Process shell;
  private boolean hasFailed;

  Flusher(Installation installation, String pid) throws IOException {
    shell = new ProcessBuilder("/bin/sh", "-c", SCRIPT, installation.command.toString(), pid)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
  }

  static boolean isNeededFor(Settings settings) {
    return settings.valueOf("alloc").equals("exact")
        || Stream.of("time", "span", "counters", "live", "nativemem", "wall", "lock", "preset")
               .anyMatch(settings::switchesOn);
  }

  void flush() {
    try {
      shell.getOutputStream().write('\n');
      shell.getOutputStream().flush();
      int next = shell.getInputStream().read();
      hasFailed |= next != '0';
      while (next >= 0 && next != '\n') next = shell.getInputStream().read();
    } catch (IOException e) {
      hasFailed = true;
    }
  }

  void requireSuccess() throws IOException {
    if (hasFailed)
      throw new IOException("dunlin: the agent did not answer, so warm-up cannot be told apart");
  }

  void close() throws IOException {
    shell.getOutputStream().close();
  }
}
