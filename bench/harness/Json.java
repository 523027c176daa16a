package harness;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Looks values up in a command's JSON, for which the JDK has no parser. Each key of a path is the
 * first of its name after the one before.
 */
record Json(String command, String text) {
  double number(String... path) throws IOException {
    return Double.parseDouble(find("([-+.\\deE]+)", path));
  }

  String string(String... path) throws IOException {
    return find("\"([^\"]*)\"", path);
  }

  boolean isTrue(String... path) throws IOException {
    return find("(true|false)", path).equals("true");
  }

  /** The sum of the whole numbers whose keys match the pattern. */
  long sum(String keyPattern) {
    return Pattern.compile(key(keyPattern) + "(\\d+)")
        .matcher(text)
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)))
        .sum();
  }

  private String find(String valuePattern, String... path) throws IOException {
    StringBuilder pattern = new StringBuilder();
    for (String name : path)
      pattern.append(pattern.isEmpty() ? "" : ".*?").append(key(Pattern.quote(name)));
    Matcher matcher = Pattern.compile(pattern + valuePattern, Pattern.DOTALL).matcher(text);
    if (!matcher.find())
      throw new IOException(command + " has no " + String.join("/", path));
    return matcher.group(1);
  }

  private static String key(String pattern) {
    return "\"" + pattern + "\"\\s*:\\s*";
  }
}
