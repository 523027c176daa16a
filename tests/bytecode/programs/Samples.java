import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Defines the package `sample` anew, from the class path. */
class Samples extends ClassLoader {
  private final int version;

  /** A version other than 0 replaces the classes' own. */
  Samples(int version) {
    this.version = version;
  }

  byte[] bytesOf(String name) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
      byte[] block = new byte[8192];
      for (int size; (size = in.read(block)) > 0;) out.write(block, 0, size);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    byte[] bytes = out.toByteArray();
    if (version != 0) {
      bytes[5] = (byte) (version == 45 ? 3 : 0);
      bytes[7] = (byte) version;
    }
    return bytes;
  }

  /** The agent leaves a class alone when it comes without a name. */
  Class<?> define(String name, byte[] bytes) {
    return defineClass(name, bytes, 0, bytes.length);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!name.startsWith("sample."))
      return super.loadClass(name, resolve);
    Class<?> loaded = findLoadedClass(name);
    return loaded != null ? loaded : define(name, bytesOf(name));
  }
}
