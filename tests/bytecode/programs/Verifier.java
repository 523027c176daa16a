import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Iterator;
import java.util.stream.Stream;

/**
 * Links every class of a jar, or of the JDK's base library, which makes the JVM verify it.
 * Arguments: the jar or `base`, and the start of the classes' names.
 */
public final class Verifier {
  /**
   * Makes up the optional libraries that a jar refers to, so that none of its classes is spared.
   */
  private static final class Loader extends URLClassLoader {
    Loader(String jar) throws IOException {
      super(new URL[] {new File(jar).toURI().toURL()});
    }

    @Override
    protected Class<?> findClass(String name) {
      try {
        return super.findClass(name);
      } catch (ClassNotFoundException absent) {
        byte[] bytes = emptyClass(name.replace('.', '/'));
        return defineClass(name, bytes, 0, bytes.length);
      }
    }
  }

  private static byte[] emptyClass(String name) {
    boolean isException = name.endsWith("Exception");
    boolean isClass = isException || name.endsWith("/HttpServlet");
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeInt(0xCAFEBABE);
      out.writeInt(52);
      out.writeShort(5);
      int index = 1;
      for (String type :
          new String[] {name, "java/lang/" + (isException ? "Exception" : "Object")}) {
        out.writeByte(1);
        out.writeUTF(type);
        out.writeByte(7);
        out.writeShort(index);
        index += 2;
      }
      for (int word : new int[] {isClass ? 0x21 : 0x601, 2, 4, 0, 0, 0, 0}) out.writeShort(word);
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return bytes.toByteArray();
  }

  private static Path rootOf(Path jar) throws IOException {
    return FileSystems.newFileSystem(jar, (ClassLoader) null).getPath("/");
  }

  private static Path baseLibrary() throws IOException {
    Path runtime = Paths.get(System.getProperty("java.home"), "lib", "rt.jar");
    return Files.exists(runtime)
        ? rootOf(runtime)
        : FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base");
  }

  public static void main(String[] arguments) throws IOException {
    boolean isBase = arguments[0].equals("base");
    Path root = isBase ? baseLibrary() : rootOf(Paths.get(arguments[0]));
    ClassLoader loader = isBase ? null : new Loader(arguments[0]);
    int verified = 0, rejected = 0;
    try (Stream<Path> files = Files.walk(root)) {
      for (Iterator<Path> each = files.iterator(); each.hasNext();) {
        String file = root.relativize(each.next()).toString();
        if (!file.startsWith(arguments[1]) || !file.endsWith(".class") || file.contains("-info."))
          continue;
        try {
          String name = file.substring(0, file.lastIndexOf('.')).replace('/', '.');
          Class.forName(name, false, loader).getDeclaredConstructors();
          verified++;
        } catch (LinkageError | ClassNotFoundException error) {
          if (++rejected <= 20)
            System.out.println(file + ": " + error);
        }
      }
    }
    System.out.println("verified " + verified + "\nrejected " + rejected);
  }
}
