import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** Puts probes into trusted classes that are in use. The JVM may have dropped their stack maps. */
public final class Retransformer {
  private static native int retransform(Class<?> type);

  public static void main(String[] arguments) {
    int errors = 0;
    for (Class<?> type : new Class<?>[] {Object.class, String.class, Integer.class, TreeMap.class,
             ConcurrentHashMap.class, StringBuffer.class}) {
      errors += retransform(type);
    }
    DunlinProbes.watched = Thread.currentThread();
    Map<String, Integer> map = new ConcurrentHashMap<>();
    for (String word : "7 x 8 y 7".split(" ")) {
      try {
        map.put(word, Integer.parseInt(word));
      } catch (NumberFormatException expected) {
        map.put(word, -1);
      }
    }
    String sorted = new TreeMap<>(map).toString();
    DunlinProbes.watched = null;
    System.out.println(sorted + "\nerrors " + errors + "\nentries " + DunlinProbes.entries);
    System.out.println("exits " + DunlinProbes.exits);
  }
}
