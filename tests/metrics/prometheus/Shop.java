import dunlin.api.Dunlin;
import dunlin.api.Span;

/** Does a known amount of work, says "ready", and then stays busy until its input has a line. */
@SuppressWarnings("try")
public final class Shop {
  static final class SoldOut extends Exception { private static final long serialVersionUID = 1; }

  static volatile Object kept;

  private Shop() {}

  static void price() {}

  static void checkout() throws InterruptedException {
    for (int i = 0; i < 50; i++) price();
    kept = new SoldOut();
    Dunlin.count("items \"sold\"", 3);
    Thread.sleep(25);
  }

  static void browse() throws InterruptedException {
    try (Span span = Dunlin.span("browse")) {
      kept = new byte[1 << 20];
      kept = new IllegalStateException();
      Dunlin.count("views");
      Thread.sleep(20);
    }
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 20; i++) checkout();
    System.out.println("ready");
    for (int round = 0; System.in.available() == 0; round++) {
      browse();
      if (round % 10 == 0)
        System.gc();
    }
  }
}
