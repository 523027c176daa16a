package dunlin.jmh;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** A flat table without the frames of JMH's harness, which would crowd out the benchmark's. */
final class HotMethods {
  private static final double LEAST_SHARE = 0.01;
  private static final int MOST_BY_SELF = 20;
  private static final int MOST_BY_TOTAL = 10;

  private static final class Row {
    final String method;
    long self;
    long total;

    Row(String method) {
      this.method = method;
    }
  }

  private final Map<String, Row> rows = new TreeMap<>();
  private long total;

  /** From stacks in the collapsed format. Other lines are passed over. */
  HotMethods(String collapsed) {
    for (String line : collapsed.split("\n")) {
      int space = line.lastIndexOf(' ');
      String value = line.substring(space + 1);
      if (space > 0 && value.matches("[0-9]{1,18}") && !line.startsWith("dunlin: "))
        add(Arrays.asList(line.substring(0, space).split(";", -1)), Long.parseLong(value));
    }
  }

  private void add(List<String> frames, long value) {
    int leaf = frames.size() - 1;
    int first = 0;
    for (int i = 0; i <= leaf; i++) {
      if (frames.get(i).contains("_jmhTest."))
        first = Math.min(i + 1, leaf);
    }
    total += value;
    rows.computeIfAbsent(frames.get(leaf), Row::new).self += value;
    for (String method : new HashSet<>(frames.subList(first, leaf + 1)))
      rows.computeIfAbsent(method, Row::new).total += value;
  }

  long total() {
    return total;
  }

  /** Those that used most themselves, then those that used most with their callees. */
  String table() {
    StringBuilder text = new StringBuilder("  Self   Total  Method\n");
    List<Row> left = new ArrayList<>(rows.values());
    left.sort(Comparator.comparingLong(row -> - row.self));
    for (int i = 0; i < MOST_BY_SELF && !left.isEmpty() && counts(left.get(0).self); i++)
      text.append(line(left.remove(0)));
    left.sort(Comparator.comparingLong(row -> - row.total));
    for (int i = 0; i < MOST_BY_TOTAL && !left.isEmpty() && counts(left.get(0).total); i++)
      text.append(line(left.remove(0)));
    long hidden = left.stream().mapToLong(row -> row.self).sum();
    if (hidden > 0)
      text.append(share(hidden)).append("          in other methods\n");
    return text.toString();
  }

  private boolean counts(long value) {
    return value >= total * LEAST_SHARE;
  }

  private String line(Row row) {
    return share(row.self) + "  " + share(row.total) + "  " + Tables.printable(row.method) + "\n";
  }

  private String share(long value) {
    return value == 0 ? "     -" : String.format(Locale.ROOT, "%5.1f%%", 100.0 * value / total);
  }
}
