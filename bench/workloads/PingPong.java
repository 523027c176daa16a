package workloads;

import java.util.concurrent.Semaphore;

/** Pairs of threads that wake each other the given number of times, and do nothing else. */
public final class PingPong {
  private static final int PAIRS = 4;

  private PingPong() {}

  public static void main(String[] args) {
    long turns = Long.parseLong(args[0]);
    for (int pair = 0; pair < PAIRS; pair++) {
      Semaphore ping = new Semaphore(1);
      Semaphore pong = new Semaphore(0);
      new Thread(() -> play(ping, pong, turns)).start();
      new Thread(() -> play(pong, ping, turns)).start();
    }
  }

  private static void play(Semaphore own, Semaphore other, long turns) {
    for (long turn = 0; turn < turns; turn++) {
      own.acquireUninterruptibly();
      other.release();
    }
  }
}
