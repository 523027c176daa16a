package workloads;

import java.util.Arrays;
import java.util.spi.ToolProvider;

/**
 * Runs javac, whose classes then load below this main method and not below the launcher. The first
 * argument says how often.
 */
public final class Javac {
  private Javac() {}

  public static void main(String[] args) {
    String[] arguments = Arrays.copyOfRange(args, 1, args.length);
    Steps.repeat(args[0], () -> {
      int status =
          ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, arguments);
      if (status != 0)
        System.exit(status);
    });
  }
}
