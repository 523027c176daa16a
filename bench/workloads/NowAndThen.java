package workloads;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

/** 10,000 threads, all alive at once, take the given number of turns each, a few at a time. */
public final class NowAndThen {
  private static final int THREADS = 10_000;
  private static final int AT_A_TIME = 4;
  private static final int STRINGS_A_TURN = 4000; // about 200 KB

  private static volatile Object escaped;

  private NowAndThen() {}

  public static void main(String[] args) {
    Semaphore places = new Semaphore(AT_A_TIME);
    List<Semaphore> calls = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      Semaphore call = new Semaphore(0);
      calls.add(call);
      Thread.ofPlatform().daemon().start(() -> serve(call, places));
    }
    for (int turn = Integer.parseInt(args[0]); turn > 0; turn--) {
      for (Semaphore call : calls) {
        places.acquireUninterruptibly();
        call.release();
      }
    }
    places.acquireUninterruptibly(AT_A_TIME);
  }

  private static void serve(Semaphore call, Semaphore places) {
    while (true) {
      call.acquireUninterruptibly();
      for (int i = 0; i < STRINGS_A_TURN; i++) escaped = Integer.toString(i);
      places.release();
    }
  }
}
