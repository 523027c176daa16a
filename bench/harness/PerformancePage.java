package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** docs/performance.md, of which the scoreboard writes the part between two markers. */
record PerformancePage(String before, String after) {
  private static final String NAME = "performance.md";
  private static final String BEGIN = "<!-- `tools/dev bench scoreboard` writes from here -->";
  private static final String END = "<!-- to here -->";

  static PerformancePage read(Path docs) throws IOException {
    String text = Files.readString(docs.resolve(NAME));
    int begin = text.indexOf(BEGIN), end = text.indexOf(END, begin);
    if (begin < 0 || end < 0)
      throw new IOException(docs.resolve(NAME) + " lacks the lines " + BEGIN + " and " + END);
    return new PerformancePage(text.substring(0, begin + BEGIN.length()), text.substring(end));
  }

  /** Returns the page's path. */
  Path write(Path folder, String introduction, BoardText board) throws IOException {
    Files.createDirectories(folder);
    for (Map.Entry<String, String> plot : board.plots().entrySet())
      Files.writeString(folder.resolve(plot.getKey()), plot.getValue());
    return Files.writeString(folder.resolve(NAME),
        before + "\n\n" + introduction + "\n" + board.markdown() + "\n" + after);
  }
}
