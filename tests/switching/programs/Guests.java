import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.concurrent.Semaphore;

/** A class loader without a parent, for classes that are made on the spot. */
final class Guests extends ClassLoader {
  enum Manner { OPEN, SANDBOX, STALLING }

  static final Semaphore STALLED = new Semaphore(0);
  static final Semaphore RELEASED = new Semaphore(0);

  private final Manner manner;

  private Guests(Manner manner) {
    super(null);
    this.manner = manner;
  }

  static Class<?> define(String name, Manner manner, int size) throws IOException {
    byte[] file = classFile(name, size);
    return new Guests(manner).defineClass(null, file, 0, file.length);
  }

  /** The class has an empty method `small`, and a method `large` with `size` bytes of code. */
  static byte[] classFile(String name, int size) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeInt(0xCAFEBABE);
    out.writeInt(52);
    out.writeShort(9);
    for (String text : new String[] {name, "java/lang/Object", "Code", "()V", "small", "large"}) {
      out.writeByte(1);
      out.writeUTF(text);
    }
    for (int text = 1; text <= 2; text++) {
      out.writeByte(7);
      out.writeShort(text);
    }
    writeShorts(out, 0x21, 7, 8, 0, 0, 2);
    writeMethod(out, 5, 1);
    writeMethod(out, 6, size);
    writeShorts(out, 0);
    return bytes.toByteArray();
  }

  private static void writeMethod(DataOutputStream out, int name, int size) throws IOException {
    writeShorts(out, 0x9, name, 4, 1, 3);
    out.writeInt(12 + size);
    writeShorts(out, 0, 0);
    out.writeInt(size);
    out.write(new byte[size - 1]); // nop
    out.writeByte(0xB1); // return
    writeShorts(out, 0, 0);
  }

  private static void writeShorts(DataOutputStream out, int... values) throws IOException {
    for (int value : values) out.writeShort(value);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (name.equals("java.lang.DunlinProbes")) {
      if (manner == Manner.SANDBOX)
        throw new ClassNotFoundException(name);
      if (manner == Manner.STALLING) {
        STALLED.release();
        RELEASED.acquireUninterruptibly();
      }
    }
    return super.loadClass(name, resolve);
  }
}
