package workloads;

import java.io.File;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/**
 * Loads the first thousand classes with code that are in the class path's other jars. Then it
 * prints "ready", and queries H2 with part of a core until its input ends.
 */
public final class ManyClasses {
  private static final int CLASSES = 1000;
  private static final int WARM_UP_QUERIES = 3000;
  private static final long REST_NANOS = 1_000_000;

  private ManyClasses() {}

  public static void main(String[] args) throws IOException, SQLException {
    List<String> jars = List.of(System.getProperty("java.class.path").split(File.pathSeparator));
    long loaded = 0;
    for (String jar : jars.subList(1, jars.size())) loaded += load(jar, CLASSES - loaded);
    if (loaded < CLASSES)
      throw new IllegalStateException("found only " + loaded + " classes");
    Thread input = Thread.ofPlatform().start(ManyClasses::awaitEndOfInput);
    try (Connection database = DriverManager.getConnection("jdbc:h2:mem:");
         Statement sql = database.createStatement()) {
      sql.execute("create table item(id int primary key, price int) as "
          + "select x, mod(x, 97) from system_range(1, 1000)");
      for (int i = 0; input.isAlive(); i++) {
        sql.executeQuery("select price, count(*) from item where id between " + i % 900 + " and "
               + (i % 900 + 100) + " group by price")
            .close();
        if (i == WARM_UP_QUERIES)
          System.out.println("ready");
        if (i >= WARM_UP_QUERIES)
          LockSupport.parkNanos(REST_NANOS);
      }
    }
  }

  private static long load(String path, long most) throws IOException {
    try (JarFile jar = new JarFile(path)) {
      return jar.stream().map(JarEntry::getName).filter(ManyClasses::loads).limit(most).count();
    }
  }

  private static boolean loads(String file) {
    if (!file.startsWith("org/") || !file.endsWith(".class"))
      return false;
    try {
      Class<?> type = Class.forName(
          file.replace(".class", "").replace('/', '.'), false, ManyClasses.class.getClassLoader());
      return type.getDeclaredConstructors().length > 0;
    } catch (ClassNotFoundException | LinkageError needsAnOptionalLibrary) {
      return false;
    }
  }

  private static void awaitEndOfInput() {
    try {
      System.in.readAllBytes();
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }
}
