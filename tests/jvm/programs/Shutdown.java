/** Ends in the given way while daemon threads compute, allocate and start other threads. */
public final class Shutdown {
  private Shutdown() {}

  public static void main(String[] args) throws Exception {
    Work.startForever("computing", () -> Work.sink = Work.spin(1000));
    Work.startForever("allocating", () -> Work.escaped = new byte[512]);
    Work.startForever("spawning", () -> Work.start("spawned", () -> Work.spin(1000)).join());
    Work.startClocked("last", () -> Work.burn(30 * Work.MILLISECOND)).join();
    if (args[0].equals("exit"))
      System.exit(3);
    if (args[0].equals("halt"))
      Runtime.getRuntime().halt(4);
    if (args[0].equals("throw"))
      throw new IllegalStateException("as planned");
    if (args[0].equals("wait"))
      Thread.sleep(Long.MAX_VALUE);
  }
}
