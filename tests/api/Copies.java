import dunlin.api.Dunlin;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;

/** The jar in class loaders of its own, as in a server with several applications. */
final class Copies {
  private static final URL[] JAR = {
      Dunlin.class.getProtectionDomain().getCodeSource().getLocation()};
  private static final List<Class<?>> COPIES = new ArrayList<>();

  /** A jar that lacks one of the agent's methods, and has one that the agent does not know. */
  private static final class Mismatched extends URLClassLoader {
    Mismatched() {
      super(JAR, null);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      URL file = findResource(name.replace('.', '/') + ".class");
      if (file == null)
        throw new ClassNotFoundException(name);
      try (Scanner in = new Scanner(file.openStream(), "ISO-8859-1").useDelimiter("\\A")) {
        byte[] bytes =
            in.next().replace("counterId", "counterNo").getBytes(StandardCharsets.ISO_8859_1);
        return defineClass(name, bytes, 0, bytes.length, (CodeSource) null);
      } catch (java.io.IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }

  private Copies() {}

  /** Some have run, one is only loaded, and one never matches the agent. */
  static void make(int running) throws Exception {
    for (int i = 0; i <= running + 1; i++) {
      ClassLoader loader = i > running ? new Mismatched() : new URLClassLoader(JAR, null);
      Class.forName("dunlin.api.Agent", i != running, loader);
      COPIES.add(loader.loadClass(Dunlin.class.getName()));
    }
  }

  /** Gives how many loaders outlive a collection. */
  static int useAndUnload() throws Exception {
    List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
    while (!COPIES.isEmpty()) loaders.add(use(COPIES.remove(0)));
    // A compilation keeps its classes alive for a moment.
    for (int attempt = 0; attempt < 100 && !loaders.isEmpty(); attempt++) {
      Thread.sleep(attempt * 10);
      System.gc();
      loaders.removeIf(loader -> loader.get() == null);
    }
    return loaders.size();
  }

  private static WeakReference<ClassLoader> use(Class<?> api) throws Exception {
    api.getMethod("count", String.class).invoke(null, "copy");
    try (AutoCloseable span =
             (AutoCloseable) api.getMethod("span", String.class).invoke(null, "copy")) {
      ((AutoCloseable) span.getClass().getMethod("enter").invoke(span)).close();
    }
    return new WeakReference<>(api.getClassLoader());
  }
}
