import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Makes blocking calls between bursts of work, and prints how many were cut short. */
public final class Blocking {
  private static final int TIMEOUT_MILLIS = 50;
  private static final int CALLS = 10;

  private Blocking() {}

  public static void main(String[] args) throws Exception {
    CompletableFuture<Integer> id = new CompletableFuture<>();
    Thread poller = Work.start("poller", () -> {
      Work.burn(20 * Work.MILLISECOND);
      id.complete(Natives.threadId());
      Natives.poll();
    });
    String task = "/proc/self/task/" + id.get();
    while (!Work.lines(task + "/wchan").toString().contains("poll")) Thread.sleep(10);
    long switches = Work.status(task + "/status", "voluntary_ctxt_switches");
    callWithTimeouts();
    Work.fact("poller.woken", Work.status(task + "/status", "voluntary_ctxt_switches") - switches);
    Natives.endPoll();
    poller.join();
  }

  private static void callWithTimeouts() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket lonely = new ServerSocket(0, 1, loopback);
         ServerSocket full = new ServerSocket(0, 1, loopback);
         Selector selector = Selector.open()) {
      lonely.setSoTimeout(TIMEOUT_MILLIS);
      List<Socket> waiting = fillBacklog(full);
      List<Thread> threads = new ArrayList<>();
      threads.add(countEarly("accept", lonely::accept));
      threads.add(countEarly("connect", () -> connect(full).close()));
      threads.add(countEarly("select", () -> selector.select(TIMEOUT_MILLIS)));
      threads.add(countEarly("sleep", () -> Thread.sleep(TIMEOUT_MILLIS)));
      Work.joinAll(threads);
      for (Socket socket : waiting) socket.close();
    }
  }

  private static Socket connect(ServerSocket server) throws IOException {
    Socket socket = new Socket();
    socket.connect(server.getLocalSocketAddress(), TIMEOUT_MILLIS);
    return socket;
  }

  // Linux queues one connection more than the backlog.
  private static List<Socket> fillBacklog(ServerSocket server) throws IOException {
    List<Socket> sockets = new ArrayList<>();
    for (int i = 0; i < 2; i++)
      sockets.add(new Socket(server.getInetAddress(), server.getLocalPort()));
    return sockets;
  }

  private static Thread countEarly(String name, Work.Task call) {
    return Work.start(name, () -> {
      int early = 0;
      for (int i = 0; i < CALLS; i++) {
        Work.burn(5 * Work.MILLISECOND);
        long start = System.nanoTime();
        try {
          call.run();
        } catch (SocketTimeoutException expected) {
          Work.escaped = expected;
        }
        // The JDK rounds its timeouts to milliseconds.
        if (System.nanoTime() - start < (TIMEOUT_MILLIS - 2) * Work.MILLISECOND)
          early++;
      }
      Work.fact(name + ".early", early);
    });
  }
}
