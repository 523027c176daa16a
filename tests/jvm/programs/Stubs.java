import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.zip.CRC32;

/** Hot loops that run mostly in generated code. Each has a thread and a method of the same name. */
public final class Stubs {
  private static final byte[] FROM = new byte[8192];
  private static final byte[] TO = new byte[8192];
  private static long nanos;

  private Stubs() {}

  public static void main(String[] args) throws Exception {
    nanos = Long.parseLong(args[0]) * Work.MILLISECOND;
    Work.start("arraycopy", Stubs::arraycopy).join();
    Work.start("crc32", Stubs::crc32).join();
    Work.start("sha256", Stubs::sha256).join();
    Work.start("modPow", Stubs::modPow).join();
    Work.start("megamorphic", Stubs::megamorphic).join();
    Work.start("throwing", Stubs::throwing).join();
    Work.start("clock", Stubs::clock).join();
  }

  private static void hotLoop(int batch, Work.Task step) throws Exception {
    Work.repeat(nanos, () -> {
      for (int i = 0; i < batch; i++) step.run();
    });
  }

  private static void arraycopy() throws Exception {
    hotLoop(1000, () -> System.arraycopy(FROM, 0, TO, 0, FROM.length));
  }

  private static void crc32() throws Exception {
    CRC32 checksum = new CRC32();
    hotLoop(1000, () -> checksum.update(FROM, 0, 1024));
  }

  private static void sha256() throws Exception {
    MessageDigest digest = MessageDigest.getInstance("SHA-256");
    hotLoop(100, () -> digest.update(FROM, 0, 512));
  }

  private static void modPow() throws Exception {
    Random random = new Random(1);
    BigInteger base = new BigInteger(512, random);
    BigInteger modulus = new BigInteger(512, random).setBit(0);
    hotLoop(2, () -> Work.escaped = base.modPow(base, modulus));
  }

  private static void megamorphic() throws Exception {
    IntUnaryOperator[] operators = {x -> x + 1, x -> x * 3, x -> x ^ 5, x -> x - 7, x -> ~x};
    hotLoop(1000, () -> {
      int value = 0;
      for (IntUnaryOperator operator : operators) value = operator.applyAsInt(value);
      TO[0] = (byte) value;
    });
  }

  private static void throwing() throws Exception {
    hotLoop(100, () -> {
      try {
        fail(5);
      } catch (IllegalStateException expected) {
        Work.escaped = expected;
      }
    });
  }

  private static void fail(int depth) {
    if (depth == 0)
      throw new IllegalStateException();
    fail(depth - 1);
  }

  private static void clock() throws Exception {
    hotLoop(1000, () -> TO[0] = (byte) System.nanoTime());
  }
}
