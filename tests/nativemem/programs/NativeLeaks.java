import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Inflater;

/**
 * Plants native leaks, each beside a twin that frees what it takes. "ROUNDS BLOCKS PAUSE_MILLIS"
 * leaks so many blocks of each kind in each round.
 */
public final class NativeLeaks {
  /** The size of a block, except for an Inflater's. */
  static final int BLOCK = 1000;

  private static final List<ByteBuffer> buffers = new ArrayList<>();
  private static final List<Inflater> inflaters = new ArrayList<>();
  private static Object unsafe;
  private static Method allocateMemory;
  private static Method freeMemory;

  private NativeLeaks() {}

  public static void main(String[] args) throws Exception {
    int rounds = Integer.parseInt(args[0]);
    int blocks = Integer.parseInt(args[1]);
    for (int round = 0; round < rounds; round++) {
      plant(blocks);
      Thread.sleep(Long.parseLong(args[2]));
    }
    collectBuffers();
    System.out.println("bytes " + (long) rounds * blocks * BLOCK);
  }

  /** A fifth as many Inflaters, which are larger. */
  static void plant(int blocks) throws Exception {
    findUnsafe();
    leakUnsafe(blocks);
    twinUnsafe(blocks);
    leakBuffers(blocks);
    twinBuffers(blocks);
    leakInflaters(blocks / 5);
    twinInflaters(blocks / 5);
    leakJni(blocks);
    twinJni(blocks);
  }

  /** Waits until the twins' direct buffers are freed. */
  static void collectBuffers() throws Exception {
    BufferPoolMXBean direct = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).get(0);
    System.gc();
    while (direct.getTotalCapacity() / BLOCK > buffers.size()) Thread.sleep(10);
  }

  // By reflection, since javac warns of any mention of the class.
  private static void findUnsafe() throws ReflectiveOperationException {
    if (unsafe != null)
      return;
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    unsafe = instance.get(null);
    allocateMemory = type.getMethod("allocateMemory", long.class);
    freeMemory = type.getMethod("freeMemory", long.class);
  }

  private static void leakUnsafe(int count) throws ReflectiveOperationException {
    for (int i = 0; i < count; i++) allocateMemory.invoke(unsafe, (long) BLOCK);
  }

  private static void twinUnsafe(int count) throws ReflectiveOperationException {
    for (int i = 0; i < count; i++)
      freeMemory.invoke(unsafe, allocateMemory.invoke(unsafe, (long) BLOCK));
  }

  private static void leakBuffers(int count) {
    for (int i = 0; i < count; i++) buffers.add(ByteBuffer.allocateDirect(BLOCK));
  }

  // Another thread frees them, after a collection.
  private static void twinBuffers(int count) {
    for (int i = 0; i < count; i++) ByteBuffer.allocateDirect(BLOCK);
  }

  private static void leakInflaters(int count) {
    for (int i = 0; i < count; i++) inflaters.add(new Inflater());
  }

  private static void twinInflaters(int count) {
    for (int i = 0; i < count; i++) new Inflater().end();
  }

  // The first call loads the library.
  private static void leakJni(int count) {
    Leaky.leak(count, BLOCK);
  }

  private static void twinJni(int count) {
    Leaky.churn(count, BLOCK);
  }
}
