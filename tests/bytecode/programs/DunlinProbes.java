package java.lang;

/**
 * Stands in for the real probes, and writes down what one thread's calls tell it. It calls no Java
 * code unless it fails, since that may have probes too.
 */
public final class DunlinProbes {
  /** Letters in the log, each followed by the call's depth. */
  private static final char ENTER = '(', EXIT = ')', THROWN = '!', DELEGATING = 'd', RESUMED = 'r';
  private static final long TOKEN_MARK = 0x5a5a5a5a00000000L;

  public static Thread watched;
  public static char[] log;
  public static int logged, depth, entries, exits, repairs, strayTokens, lastId;
  /** The probe with this letter overflows the stack, as any call can. */
  public static char failing;

  private DunlinProbes() {}

  public static long enter(int high, int low) {
    if (watched == null || watched != Thread.currentThread())
      return 0;
    note(ENTER, depth + 1);
    lastId = high << 15 | low;
    entries++;
    return TOKEN_MARK | ++depth;
  }

  public static void exit(long token) {
    arrive(EXIT, token);
  }

  public static void thrown(long token) {
    arrive(THROWN, token);
  }

  public static void delegating(long token) {
    arrive(DELEGATING, token);
  }

  public static void resumed(long token) {
    arrive(RESUMED, token);
  }

  private static void arrive(char probe, long token) {
    if (token == 0)
      return;
    int own = (int) token;
    note(probe, own);
    if (token - own != TOKEN_MARK || own > depth) {
      strayTokens++;
      return;
    }
    repairs += depth - own;
    depth = own;
    if (probe == EXIT || probe == THROWN) {
      exits++;
      depth--;
    }
  }

  private static void note(char probe, int own) {
    if (probe == failing)
      throw new StackOverflowError();
    if (log != null && logged + 2 <= log.length) {
      log[logged++] = probe;
      log[logged++] = (char) ('0' + own);
    }
  }
}
