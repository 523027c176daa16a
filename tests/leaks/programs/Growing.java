import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Inflater;

/**
 * Growing ROUNDS WAY...: grows in each of the ways, in rounds of a quarter of a second, and prints
 * how many bytes each method has kept. The methods named twin... do not leak.
 */
public final class Growing {
  private static final int KIB = 1024;
  private static final int MIB = 1024 * KIB;
  private static final Map<String, Long> facts = new TreeMap<>();
  private static final List<Object> kept = new ArrayList<>(200_000);
  private static final ArrayDeque<Object> cache = new ArrayDeque<>();
  private static final List<Object> batch = new ArrayList<>();
  private static final List<Long> nativeBatch = new ArrayList<>();
  private static final List<Long> toBeHeld = new ArrayList<>();
  private static MethodHandle allocateMemory;
  private static MethodHandle freeMemory;
  static volatile Object sink;

  private Growing() {}

  private static native long malloc(int size);

  private static native void free(long block);

  private static native void touch(long block, int size);

  private static native void fillStack(int size);

  private static native long reserve(long size);

  private static native long mapUnseen(int size, boolean shared);

  private static void count(String name, long amount) {
    facts.merge(name, amount, Long::sum);
  }

  private static void leakHeap() {
    for (int i = 0; i < 4096; i++) kept.add(new byte[KIB - 16]);
    count("leakHeap", 4 * MIB);
  }

  private static void twinGarbage() {
    for (int i = 0; i < 512; i++) sink = new byte[16 * KIB];
  }

  private static void twinCache() {
    for (int i = 0; i < 256; i++) {
      cache.add(new long[2 * KIB]);
      if (cache.size() > 768)
        cache.remove();
    }
  }

  private static void twinSawtooth(int round) {
    if (round % 6 == 0)
      batch.clear();
    for (int i = 0; i < 128; i++) batch.add(new int[4 * KIB]);
  }

  private static void twinStartUp() {
    for (int i = 0; i < 1024; i++) kept.add(new char[8 * KIB]);
  }

  private static void growHeap(int round) {
    if (round == 0)
      twinStartUp();
    leakHeap();
    twinGarbage();
    twinCache();
    twinSawtooth(round);
    if (round % 2 == 1)
      System.gc();
  }

  private static void findUnsafe() throws ReflectiveOperationException {
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    Object unsafe = instance.get(null);
    allocateMemory =
        lookup.bind(unsafe, "allocateMemory", MethodType.methodType(long.class, long.class));
    freeMemory = lookup.bind(unsafe, "freeMemory", MethodType.methodType(void.class, long.class));
  }

  private static void leakUnsafe() throws Throwable {
    for (int i = 0; i < 256; i++) touch((long) allocateMemory.invokeExact(8L * KIB), 8 * KIB);
    count("leakUnsafe", 2 * MIB);
  }

  private static void twinUnsafe() throws Throwable {
    for (int i = 0; i < 256; i++) {
      freeMemory.invokeExact((long) allocateMemory.invokeExact(8L * KIB));
    }
  }

  private static void leakDirect() {
    for (int i = 0; i < 96; i++) kept.add(ByteBuffer.allocateDirect(16 * KIB));
    count("leakDirect", 96 * 16 * KIB);
  }

  private static void leakInflater() {
    for (int i = 0; i < 64; i++) kept.add(new Inflater());
    count("inflaters", 64);
  }

  private static void twinInflater() {
    for (int i = 0; i < 64; i++) new Inflater().end();
  }

  private static void leakJni() {
    for (int i = 0; i < 768; i++) malloc(4 * KIB);
    count("leakJni", 3 * MIB);
  }

  private static void twinJniSawtooth(int round) {
    if (round % 6 == 0) {
      for (long block : nativeBatch) free(block);
      nativeBatch.clear();
    }
    for (int i = 0; i < 256; i++) nativeBatch.add(malloc(4 * KIB));
  }

  private static void twinJniCache() {
    for (int i = 0; i < 1024; i++) malloc(4 * KIB);
  }

  private static void growNative(int round) throws Throwable {
    if (round == 0)
      findUnsafe();
    if (round < 3)
      twinJniCache();
    leakUnsafe();
    twinUnsafe();
    leakDirect();
    leakInflater();
    twinInflater();
    leakJni();
    twinJniSawtooth(round);
  }

  /** Defines a class with a megabyte of code. */
  private static final class Loader extends ClassLoader {
    Class<?> define(String name) throws Exception {
      final int methods = 1024;
      final int codeSize = KIB;
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      DataOutputStream out = new DataOutputStream(bytes);
      out.writeInt(0xcafebabe);
      out.writeInt(50);
      out.writeShort(7 + methods);
      for (String text : Arrays.asList(name, "java/lang/Object", "Code", "()V")) {
        out.writeByte(1);
        out.writeUTF(text);
      }
      out.write(new byte[] {7, 0, 1, 7, 0, 2});
      for (int i = 0; i < methods; i++) {
        out.writeByte(1);
        out.writeUTF("m" + i);
      }
      for (int word : new int[] {0x21, 5, 6, 0, 0, methods}) out.writeShort(word);
      byte[] code = new byte[codeSize];
      code[codeSize - 1] = (byte) 0xb1;
      for (int i = 0; i < methods; i++) {
        for (int word : new int[] {9, 7 + i, 4, 1, 3}) out.writeShort(word);
        for (int number : new int[] {codeSize + 12, 0, codeSize}) out.writeInt(number);
        out.write(code);
        out.writeInt(0);
      }
      out.writeShort(0);
      return defineClass(name, bytes.toByteArray(), 0, bytes.size());
    }
  }

  private static void leakClasses() throws Exception {
    for (int i = 0; i < 2; i++) kept.add(new Loader().define("Large"));
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getName().equals("Metaspace"))
        facts.put("metaspace", pool.getUsage().getUsed());
    }
  }

  private static void leakThreads() {
    for (int i = 0; i < 4; i++) {
      Thread thread = new Thread(null, Growing::fillStackAndWait, "idle", 2 * MIB);
      thread.setDaemon(true);
      thread.start();
    }
    count("stacks", 4 * MIB / 2);
  }

  private static void fillStackAndWait() {
    fillStack(MIB / 2);
    while (true) LockSupport.park();
  }

  // Each freed block lies between two that stay, and is too small for any later one.
  private static void fragment(int round) {
    int size = 40 * KIB + round * 256;
    for (int i = 0; i < 64; i++) {
      toBeHeld.add(malloc(size));
      toBeHeld.add(malloc(size));
    }
    for (int i = 0; i < toBeHeld.size(); i += 2) free(toBeHeld.get(i));
    toBeHeld.clear();
    count("allocator", 64L * size);
    count("pinned", 64L * size);
  }

  private static void growParts(int round) throws Exception {
    leakClasses();
    leakThreads();
    fragment(round);
    reserve(1024L * MIB);
    mapUnseen(4 * MIB, round % 2 == 0);
    count("unseen", 4 * MIB);
    if (round % 4 == 3)
      System.gc();
  }

  public static void main(String[] arguments) throws Throwable {
    System.loadLibrary("growing");
    List<String> ways = Arrays.asList(arguments);
    for (int round = 0; round < Integer.parseInt(arguments[0]); round++) {
      Thread.sleep(250);
      if (ways.contains("heap"))
        growHeap(round);
      if (ways.contains("native"))
        growNative(round);
      if (ways.contains("parts"))
        growParts(round);
    }
    Thread.sleep(100);
    facts.forEach((name, amount) -> System.out.println(name + " " + amount));
  }
}
