import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * For each FILE on standard input, lists its events in FILE.jdk and FILE.jmc, and prints `read
 * FILE`. One JVM serves all tests, since starting it costs more than they do.
 */
final class Readers {
  static final List<String> THREAD_FIELDS = List.of("sampledThread", "eventThread");
  static final List<String> DETAIL_FIELDS = List.of(
      "state", "objectClass", "monitorClass", "parkedClass", "javaArguments", "value", "name");

  private interface Reader {
    List<Event> read(Path file) throws Exception;
  }

  private Readers() {}

  public static void main(String[] args) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String file; (file = input.readLine()) != null;) {
      list(JdkReader::read, file, ".jdk");
      list(JmcReader::read, file, ".jmc");
      System.out.println("read " + file);
    }
  }

  private static void list(Reader reader, String file, String ending) {
    try {
      Files.write(Path.of(file + ending),
          reader.read(Path.of(file)).stream().map(Event::line).sorted().toList());
    } catch (Exception e) {
      e.printStackTrace();
    }
  }
}
