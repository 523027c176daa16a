package harness;

import com.sun.net.httpserver.HttpServer;
import harness.Table.Unit;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToDoubleFunction;

/** What `serve` and `push` take while they follow many JVMs, and as a recording grows old. */
final class FleetBenchmarks {
  private static final int JVMS = 100;
  private static final int SCRAPE_SECONDS = 15;
  private static final int SCRAPES = 22; // past the end of a segment, when dictionaries are largest
  private static final int PAUSE_MILLIS = 10;

  private record Usage(double cores, double peakBytes) {}

  private record Scrapes(double first, double metrics, double allocs) {}

  private FleetBenchmarks() {}

  static void following(Setup setup) throws IOException, InterruptedException {
    Table.title("Following " + JVMS + " copies of Tomcat's live recording, with spans");
    List<List<Usage>> rounds = new ArrayList<>();
    for (int round = 0; round < setup.rounds(1); round++) rounds.add(follow(setup));
    List<String> labels = List.of("serve", "push", "push, OTLP", "serve, pprof scraped too");
    for (int i = 0; i < labels.size(); i++) {
      int at = i;
      Series cores = new Series(rounds.stream().mapToDouble(round -> round.get(at).cores()));
      Series peak = new Series(rounds.stream().mapToDouble(round -> round.get(at).peakBytes()));
      Table.row(labels.get(i) + ": share of a core", cores, Unit.PERCENT, 0.05);
      Table.row(labels.get(i) + ": peak memory", peak, Unit.MEGABYTES, 200e6);
    }
  }

  private static List<Usage> follow(Setup setup) throws IOException, InterruptedException {
    Path folder = setup.newFolder("fleet");
    List<String> flags = List.of(
        "-Xmx512m", Profiler.dunlinFlag(setup, "span=service.OrderServlet.doGet,preset=latency"));
    List<String> java =
        Profiler.java(setup.jdk(), List.of(), Service.arguments(setup, flags, "service.Shop"));
    long scrapes = setup.scaled(SCRAPES);
    try (Child shop = new Child(setup, folder, java)) {
      Service service = Service.await(setup, shop);
      service.flood(setup.scaled(10));
      Path copies = setup.newFolder("copies");
      List<String> mirror = List.of(setup.program("mirror"),
          folder.resolve(Profiler.OUTPUT).toString(), copies.toString(), Integer.toString(JVMS));
      try (Child mirroring = new Child(setup, setup.newFolder("mirror"), mirror);
           Child load = service.startPacedLoad(scrapes * SCRAPE_SECONDS, PAUSE_MILLIS)) {
        List<Usage> usages = measure(setup, copies, scrapes);
        Service.answered(load.finish());
        mirroring.finish();
        return usages;
      }
    }
  }

  private static List<Usage> measure(Setup setup, Path copies, long scrapes)
      throws IOException, InterruptedException {
    AtomicLong received = new AtomicLong();
    HttpServer sink = startSink(received);
    String url = "http://127.0.0.1:" + sink.getAddress().getPort();
    long start = System.nanoTime();
    try (Served plain = new Served(setup, copies); Served scraped = new Served(setup, copies);
         Child pyroscope = push(setup, copies, url, "pyroscope");
         Child otlp = push(setup, copies, url, "otlp")) {
      for (long scrape = 1; scrape <= scrapes; scrape++) {
        scraped.get("/debug/pprof/profile?seconds=" + (SCRAPE_SECONDS - 5));
        for (String path : List.of("/debug/pprof/allocs", "/debug/pprof/mutex", "/metrics")) {
          scraped.get(path);
        }
        String metrics = plain.get("/metrics");
        if (metrics.split("\ndunlin_span_duration_seconds_count").length <= JVMS)
          throw new IOException("a scrape lacks the spans of some JVMs");
        Thread.sleep(
            Math.max(0, scrape * SCRAPE_SECONDS * 1000 - (System.nanoTime() - start) / 1000000));
      }
      double seconds = (System.nanoTime() - start) / 1e9;
      if (received.get() < 2 * JVMS * (scrapes - 1))
        throw new IOException("only " + received + " profiles were pushed");
      List<Usage> usages = new ArrayList<>();
      for (Child child : List.of(plain.child(), pyroscope, otlp, scraped.child())) {
        Child.Result result = child.terminate();
        usages.add(new Usage(result.cpuSeconds() / seconds, result.peakBytes()));
      }
      return usages;
    } finally {
      sink.stop(0);
    }
  }

  private static HttpServer startSink(AtomicLong received) throws IOException {
    HttpServer sink =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    sink.createContext("/", exchange -> {
      exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
      received.incrementAndGet();
      exchange.sendResponseHeaders(200, -1);
      exchange.close();
    });
    sink.start();
    return sink;
  }

  private static Child push(Setup setup, Path copies, String url, String format)
      throws IOException {
    Path folder = setup.newFolder("push");
    return new Child(setup, folder,
        List.of(setup.program("dunlin"), "push", copies.toString(), "--to", url, "--format", format,
            "--state", folder.resolve("state").toString()));
  }

  static void ageing(Setup setup) throws IOException, InterruptedException {
    long young = 600;
    long old = young * setup.scaled(60);
    Table.title("Scrapes of a busy service's recording, " + young + " s and " + old + " s old");
    Rounds<Long, Scrapes> rounds =
        Rounds.interleave(setup.rounds(3), List.of(young, old), age -> scrape(setup, age));
    List<String> labels = List.of("start and first /metrics", "/metrics", "allocs");
    List<ToDoubleFunction<Scrapes>> figures =
        List.of(Scrapes::first, Scrapes::metrics, Scrapes::allocs);
    for (int i = 0; i < labels.size(); i++) {
      Table.row(labels.get(i) + ", young", rounds.series(young, figures.get(i)), Unit.MILLISECONDS);
      Table.row(labels.get(i) + ", old / young", rounds.ratio(old, young, figures.get(i)),
          Unit.RATIO, 1.2); // flat, with a fifth to spare
    }
  }

  private static Scrapes scrape(Setup setup, long age) throws IOException, InterruptedException {
    Path folder = setup.newFolder("aged");
    Child.run(setup, setup.program("busy_service"), folder.toString(), Long.toString(age), "spans");
    long start = System.nanoTime();
    try (Served served = new Served(setup, folder)) {
      if (!served.get("/metrics").contains("dunlin_span_duration_seconds_count"))
        throw new IOException("the scrape of " + folder + " has no spans");
      double first = (System.nanoTime() - start) / 1e9;
      served.get("/debug/pprof/allocs");
      return new Scrapes(first, served.medianSeconds("/metrics", 101),
          served.medianSeconds("/debug/pprof/allocs", 5));
    } finally {
      Folders.delete(folder);
    }
  }
}
