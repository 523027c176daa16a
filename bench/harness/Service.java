package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The running service of bench/service, and wrk's load on it. */
record Service(Setup setup, String url) {
  static List<String> arguments(Setup setup, List<String> flags, String... program) {
    Path service = setup.kit().resolve("service");
    List<String> arguments = new ArrayList<>(flags);
    arguments.add("-cp");
    arguments.add(service + "/classes:" + service + "/*:" + setup.library("workloads.jar"));
    arguments.addAll(List.of(program));
    return arguments;
  }

  static Service await(Setup setup, Child shop) throws IOException, InterruptedException {
    return at(setup, shop.awaitLine("\\d+"));
  }

  static Service at(Setup setup, String port) {
    return new Service(setup, "http://127.0.0.1:" + port + "/orders");
  }

  /** As many requests as it can answer. Returns how many. */
  long flood(long seconds) throws IOException, InterruptedException {
    return answered(Child.run(setup, setup.newFolder("wrk"), wrk(seconds)));
  }

  Child startFlood(long seconds) throws IOException {
    return new Child(setup, setup.newFolder("wrk"), wrk(seconds));
  }

  /** Starts a load in which each connection pauses before each request. */
  Child startPacedLoad(long seconds, int pauseMillis) throws IOException {
    Path folder = setup.newFolder("wrk");
    Files.writeString(
        folder.resolve("pace.lua"), "function delay() return " + pauseMillis + " end");
    List<String> command = wrk(seconds);
    command.add("--script=pace.lua");
    return new Child(setup, folder, command);
  }

  /** How many requests a load had answered. Throws if one was refused. */
  static long answered(Child.Result load) throws IOException {
    String report = Files.readString(load.output());
    Matcher requests = Pattern.compile("([1-9]\\d*) requests in").matcher(report);
    if (!requests.find() || report.contains("Non-2xx"))
      throw new IOException("the service failed under load:\n" + report);
    return Long.parseLong(requests.group(1));
  }

  private List<String> wrk(long seconds) {
    return new ArrayList<>(
        List.of("wrk", "--threads=1", "--connections=16", "--duration=" + seconds, url));
  }
}
