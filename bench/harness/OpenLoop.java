package harness;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * HTTP requests at a fixed rate. Each one's latency counts from when it was due, so a stall is
 * charged to every request that it holds up, even when all connections are busy.
 */
final class OpenLoop {
  private static final int CONNECTIONS = 32;
  private static final int PATIENCE_MILLIS = 60_000;
  private static final long TIME_TO_CONNECT_NANOS = 100_000_000;
  private static final Pattern HEAD = Pattern.compile(
      "HTTP/1.1 200 .*?\r\nContent-Length: (\\d+)\r\n(.*?\r\n)??\r\n", Pattern.DOTALL);

  private final URI url;
  private final int perSecond;
  private final double[] seconds;
  private final AtomicInteger next = new AtomicInteger();
  private final long start = System.nanoTime() + TIME_TO_CONNECT_NANOS;

  private OpenLoop(URI url, int perSecond, int count) {
    this.url = url;
    this.perSecond = perSecond;
    seconds = new double[count];
  }

  /** The latencies, without those of a first second that lets the load settle. */
  static Series run(String url, int perSecond, long measuredSeconds)
      throws IOException, InterruptedException {
    System.gc(); // so that none of ours falls in the measurement
    OpenLoop loop = new OpenLoop(URI.create(url), perSecond, count(perSecond, measuredSeconds));
    try (ExecutorService threads = Executors.newFixedThreadPool(CONNECTIONS)) {
      Callable<Void> client = loop::serveAsClient;
      for (Future<Void> each : threads.invokeAll(Collections.nCopies(CONNECTIONS, client)))
        each.get();
    } catch (ExecutionException e) {
      throw new IOException("the service failed under load: " + e.getCause(), e);
    }
    return new Series(Arrays.stream(loop.seconds).skip(perSecond));
  }

  /** How many requests a run makes. */
  static int count(int perSecond, long measuredSeconds) {
    return Math.toIntExact(perSecond * (measuredSeconds + 1));
  }

  private Void serveAsClient() throws IOException {
    byte[] request = ("GET " + url.getPath() + " HTTP/1.1\r\nHost: " + url.getHost() + "\r\n\r\n")
                         .getBytes(StandardCharsets.US_ASCII);
    byte[] buffer = new byte[1 << 14];
    while (next.get() < seconds.length) {
      try (Socket socket = new Socket(url.getHost(), url.getPort())) {
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(PATIENCE_MILLIS);
        boolean isOpen = true;
        for (int index; isOpen && (index = next.getAndIncrement()) < seconds.length;) {
          long due = start + index * 1_000_000_000L / perSecond;
          while (System.nanoTime() - due < 0) LockSupport.parkNanos(due - System.nanoTime());
          socket.getOutputStream().write(request);
          isOpen = readResponse(socket.getInputStream(), buffer);
          seconds[index] = (System.nanoTime() - due) / 1e9;
        }
      }
    }
    return null;
  }

  /** False when the server takes no more requests on this connection. */
  private static boolean readResponse(InputStream in, byte[] buffer) throws IOException {
    for (int size = 0;;) {
      int read = in.read(buffer, size, buffer.length - size);
      size += Math.max(read, 0);
      String text = new String(buffer, 0, size, StandardCharsets.ISO_8859_1);
      Matcher head = HEAD.matcher(text);
      boolean isGood = head.lookingAt();
      if (isGood && size >= head.end() + Integer.parseInt(head.group(1)))
        return !text.contains("\r\nConnection: close\r\n");
      if (read <= 0 || (!isGood && text.contains("\r\n\r\n")))
        throw new IOException("a bad response: " + text);
    }
  }
}
