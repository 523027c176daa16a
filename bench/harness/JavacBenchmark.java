package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** javac compiles the JDK's java.xml module: deep stacks, and a JIT that never settles. */
final class JavacBenchmark {
  private record TimedRun(Child.Result process, double calls, double withoutContext, double bytes) {
  }

  private JavacBenchmark() {}

  static void timed(Setup setup) throws IOException, InterruptedException {
    Table.title(
        "javac compiling java.sql with all its methods timed, JDK " + setup.options().jdk());
    List<String> arguments = unpackSources(setup, "java.sql");
    Rounds<Boolean, TimedRun> rounds = Rounds.interleave(
        setup.rounds(3), List.of(false, true), isTimed -> compileTimed(setup, isTimed, arguments));
    Table.row(
        "time, no profiler", rounds.series(false, run -> run.process().seconds()), Unit.SECONDS);
    Table.row("time, timed / none", rounds.ratio(true, false, run -> run.process().seconds()),
        Unit.RATIO);
    Table.row("process CPU, timed / none",
        rounds.ratio(true, false, run -> run.process().cpuSeconds()), Unit.RATIO);
    Table.row("calls", rounds.series(true, TimedRun::calls), Unit.COUNT);
    Table.row("calls under [overflow]",
        rounds.series(true, run -> run.withoutContext() / run.calls()), Unit.PERCENT);
    Table.row("recording", rounds.series(true, TimedRun::bytes), Unit.MEGABYTES);
  }

  private static TimedRun compileTimed(Setup setup, boolean isTimed, List<String> arguments)
      throws IOException, InterruptedException {
    Path folder = setup.newFolder("timing-javac");
    List<String> flags =
        isTimed ? List.of(Profiler.dunlinFlag(setup, "time=com.sun.tools.javac.*")) : List.of();
    Child.Result javac = Child.run(setup, folder, Profiler.java(setup.jdk(), flags, arguments));
    Folders.delete(folder.resolve("classes"));
    if (!isTimed)
      return new TimedRun(javac, 0, 0, 0);
    Path recording = folder.resolve(Profiler.OUTPUT);
    DunlinInfo info = new DunlinInfo(setup, recording);
    double calls = info.number("time.context_lookups");
    if (calls == 0)
      throw new IOException("no call was counted in " + folder);
    return new TimedRun(javac, calls, info.number("lost.time_contexts"), Folders.size(recording));
  }

  /** Returns the JVM arguments that compile the module once. */
  static List<String> unpackSources(Setup setup, String name)
      throws IOException, InterruptedException {
    Path module = unpack(setup, name, "");
    List<String> sources = sourcesIn(module);
    return arguments(
        setup, "1", module, sources.stream().limit(setup.scaled(sources.size())).toList());
  }

  /** The same for one small package, as often as the amount says. */
  static List<String> packageArguments(Setup setup, String amount)
      throws IOException, InterruptedException {
    Path module = unpack(setup, "java.xml", "org/xml/sax/helpers/");
    return arguments(setup, amount, module, sourcesIn(module));
  }

  private static Path unpack(Setup setup, String name, String part)
      throws IOException, InterruptedException {
    Path folder = setup.newFolder("sources");
    Child.run(setup, folder,
        List.of(setup.jdk().resolve("bin/jar").toString(), "xf",
            setup.jdk().resolve("lib/src.zip").toString(), name + "/" + part));
    Files.deleteIfExists(folder.resolve(name).resolve("module-info.java"));
    return folder.resolve(name);
  }

  private static List<String> sourcesIn(Path module) throws IOException {
    try (Stream<Path> paths = Files.walk(module)) {
      return paths.filter(Files::isRegularFile).map(path -> "\"" + path + "\"").sorted().toList();
    }
  }

  private static List<String> arguments(
      Setup setup, String amount, Path module, List<String> sources) throws IOException {
    Path list = Files.write(module.resolveSibling("sources"), sources);
    return List.of("-cp", setup.library("workloads.jar"), "workloads.Javac", amount, "-nowarn",
        "-XDsuppressNotes", "-proc:none", "-implicit:none", "--patch-module",
        module.getFileName() + "=" + module, "-d", "classes", "@" + list);
  }
}
