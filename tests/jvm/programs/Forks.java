/** Forks from a full heap, in Java and in C. A child lists its descriptors into the given file. */
public final class Forks {
  private Forks() {}

  public static void main(String[] args) throws Exception {
    Work.startClocked("parent", () -> {
          int finished = 0;
          for (int i = 0; i < 10; i++) {
            if (new ProcessBuilder("true").start().waitFor() == 0)
              finished++;
            if (Natives.forkAndExit() == 7)
              finished++;
            Work.burn(10 * Work.MILLISECOND);
          }
          if (Natives.system("ls -l /proc/self/fd > '" + args[0] + "'") == 0)
            finished++;
          Work.fact("finished", finished);
        }).join();
  }
}
