package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * From a recording to a flame graph in HTML, with `dunlin export` and with async-profiler's
 * converter. Only one agent in a JVM can sample allocations, so each records the workload in turn.
 */
final class ConverterBenchmark {
  private static final double TARGET = 0.25;
  private static final int SERVICE_SECONDS = 60;
  private static final String PAGE = "flame.html";

  private interface Workload {
    void record(Profiler profiler, Path folder) throws IOException, InterruptedException;
  }

  private enum Export {
    CONVERTER("async-profiler's converter, CPU"),
    CPU("Dunlin, CPU"),
    EVERYTHING("Dunlin, every event");

    private final String label;

    Export(String label) {
      this.label = label;
    }
  }

  private record Run(Child.Result process, double bytes) {}

  private ConverterBenchmark() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    List<String> javac = JavacBenchmark.unpackSources(setup, "java.xml");
    compare(setup, "javac compiling java.xml",
        (profiler, folder) -> Child.run(setup, folder, profiler.java(setup, javac)));
    long seconds = setup.scaled(SERVICE_SECONDS);
    List<String> shop = Service.arguments(setup, List.of("-Xmx512m"), "service.Shop");
    compare(setup, seconds + " s of Tomcat and H2 under load", (profiler, folder) -> {
      try (Child child = new Child(setup, folder, profiler.java(setup, shop))) {
        Service.await(setup, child).flood(seconds);
        child.finish();
      }
    });
  }

  private static void compare(Setup setup, String name, Workload workload)
      throws IOException, InterruptedException {
    Table.title("Exporting a flame graph of " + name + ", JDK " + setup.options().jdk());
    Path ours = record(setup, workload, Profiler.DUNLIN).resolve(Profiler.OUTPUT);
    Path theirs = record(setup, workload, Profiler.ASYNC_PROFILER).resolve(Profiler.JFR_FILE);

    Rounds<Export, Run> rounds = Rounds.interleave(setup.rounds(7), List.of(Export.values()),
        export -> convert(setup, export, export == Export.CONVERTER ? theirs : ours));
    for (Export export : Export.values()) {
      Table.row("time, " + export.label, rounds.series(export, run -> run.process().seconds()),
          Unit.MILLISECONDS);
      Table.row(
          "  peak memory", rounds.series(export, run -> run.process().peakBytes()), Unit.MEGABYTES);
      Table.row("  page", rounds.series(export, Run::bytes), Unit.MEGABYTES);
      if (export == Export.CONVERTER)
        continue;
      Table.row("  time / the converter's",
          rounds.ratio(export, Export.CONVERTER, run -> run.process().seconds()), Unit.RATIO,
          TARGET);
    }
  }

  private static Path record(Setup setup, Workload workload, Profiler profiler)
      throws IOException, InterruptedException {
    Path folder = profiler.newFolder(setup, "converter");
    workload.record(profiler, folder);
    printSamples(profiler, new StackTally(Samples.read(setup, profiler, folder)));
    return folder;
  }

  private static void printSamples(Profiler profiler, StackTally stacks) throws IOException {
    if (stacks.sampled() == 0)
      throw new IOException(profiler + " took no CPU samples");
    Table.row(
        "CPU samples, " + profiler, new Series(DoubleStream.of(stacks.sampled())), Unit.COUNT);
  }

  private static Run convert(Setup setup, Export export, Path recording)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    if (export == Export.CONVERTER) {
      command.addAll(Profiler.java(setup.jdk(), List.of("-jar", setup.library("jfr-converter.jar")),
          List.of("--cpu", recording.toString(), PAGE)));
    } else {
      command.addAll(List.of(
          setup.program("dunlin"), "export", recording.toString(), "--format", "html", "-o", PAGE));
    }
    if (export == Export.CPU)
      command.addAll(List.of("--event", "cpu"));
    Path folder = setup.newFolder("export");
    Child.Result process = Child.run(setup, folder, command);
    return new Run(process, Files.size(folder.resolve(PAGE)));
  }
}
