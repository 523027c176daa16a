package java.lang;

/** Stands in for the probes of waiting, and writes down their calls. */
public final class DunlinLocks {
  public static final long TOKEN = 0x5a5a5a5a5aL;
  public static final StringBuilder LOG = new StringBuilder();

  public static long abandoned;
  /** The probe with this name overflows the stack, as any call can. */
  public static String failing;

  private DunlinLocks() {}

  public static long begin(Object synchronizer, Object node) {
    if (failing.equals("begin") || synchronizer == null)
      throw new StackOverflowError();
    LOG.append(node == null ? "(" : "(n");
    return TOKEN;
  }

  public static void end(long token) {
    if (failing.equals("end"))
      throw new StackOverflowError();
    LOG.append(token == TOKEN ? ")" : token == 0 ? "" : "?");
  }
}
