import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.Pipe;
import java.util.function.BooleanSupplier;

/**
 * Takes a step for each line of input. A step is "ACTION NAME NUMBER" and runs in a thread of that
 * name, which ends by printing its CPU clock. The number is mostly milliseconds of CPU time.
 */
public final class Trials {
  private static final Hoard HOARD = new Hoard();

  private static Thread load;
  private static volatile boolean isLoaded;

  private Trials() {}

  private static native void stepClock(int seconds);

  public static void main(String[] args) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = input.readLine()) != null;) {
      String[] step = line.split(" ");
      Work.startClocked(step[1], () -> act(step[0], Integer.parseInt(step[2]))).join();
    }
    Work.fact("active", Thread.activeCount());
  }

  private static void act(String action, int number) throws Exception {
    long nanos = number * Work.MILLISECOND;
    switch (action) {
      case "burn":
        Work.burn(nanos);
        break;
      case "announce":
        Work.fact("announced", number);
        Work.burn(nanos);
        break;
      case "wander":
        RandomStacks.wander(nanos);
        break;
      case "allocate":
        allocate(() -> Work.cpuNanos() < nanos);
        break;
      case "start_load":
        isLoaded = true;
        load = Work.startClocked("load", () -> allocate(() -> isLoaded));
        break;
      case "stop_load":
        isLoaded = false;
        load.join();
        break;
      case "take_files":
        Work.fact("files", HOARD.takeFiles());
        break;
      case "take_threads":
        HOARD.takeThreads(number);
        break;
      case "release":
        HOARD.release();
        break;
      case "take_timers":
        Work.fact("timers", Trouble.takeTimers(number));
        break;
      case "release_timers":
        Trouble.releaseTimers();
        break;
      case "exhaust_heap":
        Hoard.exhaustHeap(number);
        break;
      case "close_channel":
        closeBlockedChannel();
        break;
      case "step_clock":
        System.loadLibrary("stepped_clock");
        stepClock(number);
        break;
      case "take_signal":
        Trouble.takeSignal(number);
        break;
      case "tick":
        burnWhileTicking(nanos);
        break;
      case "deaf":
        Trouble.runDeafThread(number);
        break;
      case "relay":
        Trouble.runRelay(number, 400);
        break;
      case "detach":
        Trouble.runDetaching("a-name-longer-than-the-kernel-keeps", number);
        break;
      case "rewrite":
        Rewriter.rewriteWhileRunning(nanos);
        break;
      default:
        throw new IllegalArgumentException(action);
    }
  }

  private static void allocate(BooleanSupplier goOn) {
    com.sun.management.ThreadMXBean threads =
        (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    while (goOn.getAsBoolean()) {
      for (int i = 0; i < 1000; i++) Work.escaped = new byte[256];
    }
    Work.fact("bytes", threads.getThreadAllocatedBytes(Thread.currentThread().getId()));
  }

  private static void burnWhileTicking(long nanos) {
    Trouble.tick(true);
    Work.burn(nanos);
    Trouble.tick(false);
    Work.fact("ticks", Trouble.ticks());
  }

  // The JDK wakes the reader with a real-time signal, for which the kernel needs room in its queue.
  private static void closeBlockedChannel() throws Exception {
    Pipe pipe = Pipe.open();
    Thread reader = Work.start("reader", () -> {
      try {
        pipe.source().read(ByteBuffer.allocate(1));
      } catch (AsynchronousCloseException expected) {
        Work.fact("woken", 1);
      }
    });
    while (!isInNativeRead(reader)) Thread.sleep(5);
    pipe.source().close();
    reader.join();
    pipe.sink().close();
  }

  private static boolean isInNativeRead(Thread thread) {
    StackTraceElement[] stack = thread.getStackTrace();
    return stack.length > 0 && stack[0].getMethodName().equals("read0");
  }
}
