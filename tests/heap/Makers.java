import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.util.Scanner;

/**
 * Makes a known number of objects in every way there is. With a count it does so on `main` and on
 * two more threads; without, it obeys "make COUNT TAG" lines on `main`.
 */
public final class Makers {
  static final class Item implements Cloneable {
    long value;

    Item byClone() throws CloneNotSupportedException {
      return (Item) clone();
    }
  }

  static final class First {}

  static volatile Object sink;

  static native Object byJni(Class<?> type);

  static Object byNew() {
    return new Item();
  }

  static Object byArray(int i) {
    return new long[i % 4];
  }

  static Object byGrid() {
    return new short[2][4];
  }

  static Object byArrayClone(int[] original) {
    return original.clone();
  }

  static Object byReflection(Constructor<Item> constructor) throws Exception {
    return constructor.newInstance();
  }

  static Object byReflectedArray(Class<?> type) {
    return Array.newInstance(type, 2);
  }

  static Runnable byLambda(Object captured) {
    return () -> sink = captured;
  }

  static void make(int count) {
    try {
      Item item = new Item();
      int[] original = new int[4];
      Constructor<Item> constructor = Item.class.getDeclaredConstructor();
      for (int i = 0; i < count; i++) {
        sink = byNew();
        sink = byArray(i);
        sink = byGrid();
        sink = item.byClone();
        sink = byArrayClone(original);
        sink = byReflection(constructor);
        sink = byReflectedArray(i % 2 == 0 ? Item.class : First.class);
        sink = byLambda(item);
        sink = byJni(Item.class);
      }
    } catch (Exception unexpected) {
      throw new AssertionError(unexpected);
    }
  }

  static long allocated() {
    return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean())
        .getThreadAllocatedBytes(Thread.currentThread().getId());
  }

  static void betweenPauses() {
    for (int pause = 1; pause <= 3; pause++) {
      for (int i = 0; i < 1000 * pause; i++) sink = new char[8];
      System.gc();
    }
  }

  static void obey() {
    System.out.println("ready");
    Scanner orders = new Scanner(System.in);
    while (orders.hasNext()) {
      orders.next();
      int count = orders.nextInt();
      String tag = orders.next();
      long before = allocated();
      for (int i = 0; i < count; i++) sink = byNew();
      long bytes = allocated() - before;
      System.out.print(tag + " " + bytes + "\n");
    }
  }

  public static void main(String[] args) throws InterruptedException {
    sink = new First();
    if (args.length == 0) {
      obey();
      return;
    }
    System.loadLibrary("makers");
    betweenPauses();
    int count = Integer.parseInt(args[0]);
    Thread[] threads = new Thread[2];
    for (int i = 0; i < threads.length; i++) {
      threads[i] = new Thread(() -> make(count), "maker" + i);
      threads[i].start();
    }
    make(count);
    for (Thread thread : threads) thread.join();
  }
}
