package workloads;

import java.util.spi.ToolProvider;

/** Runs javac, whose classes then load below this main method and not below the launcher. */
public final class Javac {
  private Javac() {}

  public static void main(String[] args) {
    System.exit(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, args));
  }
}
