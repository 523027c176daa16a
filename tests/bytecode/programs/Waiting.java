import java.util.concurrent.Callable;

/** Leaves methods with the probes of waiting in each way, while each probe fails in turn. */
public final class Waiting {
  static final class Paths {
    int loops(Object node, int count) {
      do {
        try {
          if (count == 3)
            return count;
        } finally {
          node.hashCode();
        }
      } while (--count > 0);
      throw new IllegalStateException("thrown");
    }

    long givesLong(long half) {
      return 2 * half;
    }

    void givesNothing() {}
  }

  private Waiting() {}

  private static void call(Callable<Object> path) {
    DunlinLocks.abandoned = 0;
    DunlinLocks.LOG.append(' ');
    Object result;
    try {
      result = path.call();
    } catch (Exception e) {
      result = e.getMessage();
    }
    DunlinLocks.LOG.append(result).append(DunlinLocks.abandoned == DunlinLocks.TOKEN ? "a" : "");
  }

  public static void main(String[] args) {
    Paths paths = new Paths();
    for (String failing : new String[] {"nothing", "begin", "end"}) {
      DunlinLocks.failing = failing;
      DunlinLocks.LOG.append(failing).append("_fails");
      call(() -> paths.loops(paths, 5));
      call(() -> paths.givesLong(2_500_000_000L));
      call(() -> {
        paths.givesNothing();
        return "done";
      });
      call(() -> paths.loops(paths, 2));
      DunlinLocks.LOG.append('\n');
    }
    System.out.print(DunlinLocks.LOG);
  }
}
