import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Keeps the collector and the compilers busy. Prints the CPU clock of the whole process. */
public final class Housekeeping {
  private Housekeeping() {}

  public static void main(String[] args) {
    Map<String, String[]> kept = new TreeMap<>();
    Pattern separator = Pattern.compile("[-:]+");
    for (int i = 0; Natives.processCpuNanos() < 2000 * Work.MILLISECOND; i++) {
      String key = String.format("%x-%d:%s", i, i % 97, "entry");
      kept.put(key, separator.split(key));
      if (i % 5000 == 0)
        System.gc();
    }
    Work.fact("process", Natives.processCpuNanos());
  }
}
