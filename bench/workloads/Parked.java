package workloads;

import java.io.IOException;
import java.util.concurrent.locks.LockSupport;

/** Keeps the given number of threads parked until its standard input ends. */
public final class Parked {
  private Parked() {}

  public static void main(String[] args) throws IOException {
    for (int i = Integer.parseInt(args[0]); i > 0; i--) {
      Thread.ofPlatform().daemon().start(() -> {
        while (true) LockSupport.park();
      });
    }
    System.out.println("parked");
    System.in.readAllBytes();
  }
}
