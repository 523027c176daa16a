import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.FutureTask;

/** Obeys lines of "ACTION AMOUNT TAG", each on a thread named ACTION, and answers "TAG NUMBER". */
public final class Events {
  private static final class Loader extends ClassLoader {
    /** A public exception with a public constructor. */
    Class<?> define(String name) throws IOException {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      DataOutputStream out = new DataOutputStream(bytes);
      putShorts(out, 0xCAFE, 0xBABE, 0, 52, 10);
      for (String text : new String[] {name, "java/lang/Exception", "<init>", "()V", "Code"}) {
        out.write(1);
        out.writeUTF(text);
      }
      out.write(new byte[] {7, 0, 1, 7, 0, 2, 12, 0, 3, 0, 4, 10, 0, 7, 0, 8});
      putShorts(out, 1, 6, 7, 0, 0, 1); // up to the count of methods
      putShorts(out, 1, 3, 4, 1, 5, 0, 17, 1, 1, 0, 5); // up to the code
      out.write(new byte[] {0x2a, (byte) 0xb7, 0, 9, (byte) 0xb1});
      putShorts(out, 0, 0, 0);
      return defineClass(name, bytes.toByteArray(), 0, bytes.size());
    }
  }

  private Events() {}

  private static void putShorts(DataOutputStream out, int... values) throws IOException {
    for (int value : values) out.writeShort(value);
  }

  public static void main(String[] args) throws Exception {
    System.out.println("ready");
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = input.readLine()) != null;) {
      String[] words = line.split(" ");
      FutureTask<Integer> order =
          new FutureTask<>(() -> obey(words[0], Integer.parseInt(words[1])));
      new Thread(null, order, words[0], 256 << 10).start();
      System.out.print(new StringBuilder(words[2]).append(' ').append(order.get()).append('\n'));
    }
  }

  private static int obey(String action, int amount) throws Exception {
    if (action.equals("overflow"))
      return Throwing.atEndOfStack();
    if (action.equals("fill"))
      return Throwing.untilHeapIsFull();
    for (int i = 0; i < amount; i++) obeyOnce(action, i);
    return amount;
  }

  private static void obeyOnce(String action, int turn) throws Exception {
    switch (action) {
      case "create":
        Throwing.everyWay();
        break;
      case "throw":
        Throwing.throwAndCatch();
        break;
      case "load":
        load();
        break;
      case "flood":
        flood(turn);
        break;
      case "start":
        Thread thread = new Thread(() -> {}, "crew-" + turn + "-\uD83D\uDC26-" + 100 * turn);
        thread.start();
        thread.join();
        break;
      case "collect":
        System.gc();
        break;
      case "burn":
        break;
      default:
        throw new IllegalArgumentException(action);
    }
  }

  /** Each new loader also asks its parents for classes that are loaded already. */
  private static void load() throws Exception {
    Loader parent = new Loader();
    parent.define("Shared");
    URL[] path = {Events.class.getProtectionDomain().getCodeSource().getLocation()};
    Class.forName("Shared", false, new URLClassLoader(path, parent));
    URLClassLoader named = System.getProperty("java.version").startsWith("1.")
        ? new URLClassLoader(path, null)
        : URLClassLoader.class.getConstructor(String.class, URL[].class, ClassLoader.class)
              .newInstance("plugins", path, null);
    Class.forName("Throwing$Plain", false, named);
  }

  /** Every tenth name is too long to be kept. */
  private static void flood(int turn) throws Exception {
    StringBuilder name = new StringBuilder("Flood").append(turn);
    name.append(new String(new char[turn % 10 == 0 ? 2000 : 900]).replace('\0', 'x'));
    Throwing.escaped = new Loader().define(name.toString()).getConstructor().newInstance();
  }
}
