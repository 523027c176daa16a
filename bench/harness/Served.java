package harness;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** A running `dunlin serve`. */
final class Served implements AutoCloseable {
  private static final String URL = ".*(http://127\\.0\\.0\\.1:\\d+).*";
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Child child;
  private final String url;

  Served(Setup setup, Path recording) throws IOException, InterruptedException {
    child = new Child(setup, setup.newFolder("serve"),
        List.of(setup.program("dunlin"), "serve", recording.toString(), "--listen", "127.0.0.1:0"));
    url = child.awaitLine(URL).replaceAll(URL, "$1");
  }

  Child child() {
    return child;
  }

  String get(String path) throws IOException, InterruptedException {
    HttpResponse<String> response =
        CLIENT.send(HttpRequest.newBuilder(URI.create(url + path)).build(),
            HttpResponse.BodyHandlers.ofString(StandardCharsets.ISO_8859_1));
    if (response.statusCode() != 200)
      throw new IOException(path + " gave " + response.statusCode() + ": " + response.body());
    return response.body();
  }

  double medianSeconds(String path, int count) throws IOException, InterruptedException {
    double[] seconds = new double[count];
    for (int i = 0; i < count; i++) {
      long start = System.nanoTime();
      get(path);
      seconds[i] = (System.nanoTime() - start) / 1e9;
    }
    return new Series(Arrays.stream(seconds)).median();
  }

  @Override
  public void close() {
    child.close();
  }
}
