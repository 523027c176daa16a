/** "mixed PLUGIN STRIPPED_PLUGIN", "reload ROUNDS PLUGIN PLUGIN" or "tls PLUGIN...". */
public final class NativeCalls {
  private static final long NANOS = 200 * Work.MILLISECOND;
  private static final int ROUNDS = 1_000_000;

  private NativeCalls() {}

  public static void main(String[] args) throws Exception {
    if (args[0].equals("mixed")) {
      Work.start("callback", () -> Natives.callBack(NativeCalls::backInJava)).join();
      Work.start("libc", () -> Work.repeat(NANOS, Natives::sort)).join();
      Work.start("named", () -> runLoaded(args[1])).join();
      Work.start("stripped", () -> runLoaded(args[2])).join();
    } else if (args[0].equals("reload")) {
      reload(Integer.parseInt(args[1]), args[2], args[3]);
    } else {
      Natives.startMallocThreads(3);
      for (int i = 1; i < args.length; i++) Natives.runPlugin(args[i], 5 * ROUNDS, false);
    }
  }

  private static void backInJava() {
    Work.burn(NANOS);
  }

  private static void runLoaded(String plugin) throws Exception {
    Work.repeat(2 * NANOS, () -> Natives.runPlugin(plugin, ROUNDS, false));
  }

  // Mostly brief stays, and some long enough for the agent to learn the library's symbols.
  private static void reload(int times, String first, String second) {
    int reused = 0;
    for (int i = 0; i < times; i++) {
      int rounds = i % 40 == 0 ? 150 * ROUNDS : ROUNDS;
      if (runFirst(first, rounds) == runSecond(second, rounds))
        reused++;
    }
    Work.fact("reused", reused);
  }

  private static long runFirst(String plugin, int rounds) {
    return Natives.runPlugin(plugin, rounds, true);
  }

  private static long runSecond(String plugin, int rounds) {
    return Natives.runPlugin(plugin, rounds, true);
  }
}
