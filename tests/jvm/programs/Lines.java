/** Spends its time on known lines, which it prints, in methods small enough to be inlined. */
public final class Lines {
  private Lines() {}

  public static void main(String[] args) throws Exception {
    Work.fact("Lines.outer", outer(true));
    Work.fact("Lines.middle", middle(true));
    Work.fact("Lines.inner", inner(true));
    Work.startClocked("lines", () -> Work.repeat(600 * Work.MILLISECOND, Lines::batch)).join();
  }

  private static void batch() {
    for (int i = 0; i < 1000; i++) Work.sink = outer(false);
  }

  private static long outer(boolean asking) {
    return asking ? thisLine() : middle(false) + 1;
  }

  private static long middle(boolean asking) {
    return asking ? thisLine() : inner(false) + 1;
  }

  private static long inner(boolean asking) {
    return asking ? thisLine() : Work.spin(300) + 1;
  }

  private static int thisLine() {
    return new Throwable().getStackTrace()[1].getLineNumber();
  }
}
