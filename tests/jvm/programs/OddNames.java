import java.util.concurrent.Executor;

/** Works and allocates in classes, methods and threads whose names are legal but awkward. */
public final class OddNames {
  private OddNames() {}

  public static void main(String[] args) throws Exception {
    String lengthy = new String(new char[60_000]).replace('\0', 'w');
    String[] names = {"漢字", "𝒳𝒴", "nul\0nul", "line\nbreak", "esc\033c", "a \"b\" 1", lengthy};
    for (String name : names) {
      Executor executor = ClassMaker.executor("Odd" + name, "odd" + name, 0);
      Work.start("thread;</script>" + name, () -> executor.execute(OddNames::work)).join();
    }
    Work.start("first name", () -> {
          work();
          Thread.currentThread().setName("second name, longer than the kernel keeps");
          Thread.sleep(500); // the agent rereads a name only so often
          work();
        }).join();
  }

  private static void work() {
    Work.escaped = new long[1 << 20];
    Work.burn(50 * Work.MILLISECOND);
  }
}
