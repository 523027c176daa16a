import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.concurrent.Executor;

/** Defines classes with any name, each in a loader of its own so that it can be unloaded. */
final class ClassMaker {
  private static final int PUBLIC = 1;
  private static final int STATIC = 8;
  private static final int ALOAD_0 = 0x2a;
  private static final int ALOAD_1 = 0x2b;
  private static final int RETURN = 0xb1;
  private static final int INVOKESPECIAL = 0xb7;
  private static final int INVOKESTATIC = 0xb8;
  private static final int INVOKEINTERFACE = 0xb9;
  private static final int CLASS_TAG = 7;
  private static final int METHOD_TAG = 10;
  private static final int INTERFACE_METHOD_TAG = 11;
  private static final int NAME_AND_TYPE_TAG = 12;
  private static final String TAKES_TASK = "(Ljava/lang/Runnable;)V";

  private final ByteArrayOutputStream poolBytes = new ByteArrayOutputStream();
  private final DataOutputStream pool = new DataOutputStream(poolBytes);
  private final ByteArrayOutputStream bodyBytes = new ByteArrayOutputStream();
  private final DataOutputStream body = new DataOutputStream(bodyBytes);
  private int poolSize = 1;

  static final class Loader extends ClassLoader {
    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }
  }

  private ClassMaker() {}

  /** An executor that runs its tasks through `name.method`, and has `spares` unused methods. */
  static Executor executor(String name, String method, int spares) throws Exception {
    byte[] bytes = new ClassMaker().write(name, method, spares);
    return (Executor) new Loader().define(bytes).getConstructor().newInstance();
  }

  private byte[] write(String name, String method, int spares) throws IOException {
    int self = entry(CLASS_TAG, text(name));
    int object = entry(CLASS_TAG, text("java/lang/Object"));
    int executor = entry(CLASS_TAG, text("java/util/concurrent/Executor"));
    int runnable = entry(CLASS_TAG, text("java/lang/Runnable"));
    int init = member(METHOD_TAG, object, "<init>", "()V");
    int relay = member(METHOD_TAG, self, method, TAKES_TASK);
    int run = member(INTERFACE_METHOD_TAG, runnable, "run", "()V");

    shorts(body, PUBLIC, self, object, 1, executor, 0, 3 + spares);
    method(PUBLIC, "<init>", "()V", ALOAD_0, INVOKESPECIAL, 0, init, RETURN);
    method(PUBLIC, "execute", TAKES_TASK, ALOAD_1, INVOKESTATIC, 0, relay, RETURN);
    method(STATIC, method, TAKES_TASK, ALOAD_0, INVOKEINTERFACE, 0, run, 1, 0, RETURN);
    for (int i = 0; i < spares; i++) method(STATIC, "spare" + i, "()V", RETURN);
    shorts(body, 0);

    ByteArrayOutputStream file = new ByteArrayOutputStream();
    shorts(new DataOutputStream(file), 0xCAFE, 0xBABE, 0, 52, poolSize);
    poolBytes.writeTo(file);
    bodyBytes.writeTo(file);
    return file.toByteArray();
  }

  private void method(int access, String name, String type, int... code) throws IOException {
    shorts(body, access, text(name), text(type), 1, text("Code"));
    body.writeInt(12 + code.length);
    shorts(body, 1, 2); // stack slots, locals
    body.writeInt(code.length);
    for (int part : code) body.writeByte(part);
    shorts(body, 0, 0); // handlers, attributes
  }

  private int member(int tag, int holder, String name, String type) throws IOException {
    return entry(tag, holder, entry(NAME_AND_TYPE_TAG, text(name), text(type)));
  }

  private int text(String text) throws IOException {
    pool.writeByte(1);
    pool.writeUTF(text);
    return poolSize++;
  }

  private int entry(int tag, int... references) throws IOException {
    pool.writeByte(tag);
    shorts(pool, references);
    return poolSize++;
  }

  private static void shorts(DataOutputStream out, int... values) throws IOException {
    for (int value : values) out.writeShort(value);
  }
}
