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

  static void run(Setup setup) throws IOException, InterruptedException {
    Table.title("javac compiling java.xml, JDK " + setup.options().jdk());
    List<String> arguments = unpackSources(setup, "java.xml");
    Rounds<Profiler, ProfiledRun> rounds = Rounds.interleave(
        setup.rounds(3), Profiler.ALL, profiler -> compile(setup, profiler, arguments));
    Comparison<ProfiledRun> comparison = new Comparison<>(rounds, run -> run);
    comparison.printCost();
    comparison.printSampling();
    comparison.printAgainstNone("process CPU", Unit.SECONDS, run -> run.process().cpuSeconds());
  }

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

  /** Returns the JVM arguments that compile them. */
  static List<String> unpackSources(Setup setup, String name)
      throws IOException, InterruptedException {
    Path folder = setup.newFolder("sources");
    Child.run(setup, folder,
        List.of(setup.jdk().resolve("bin/jar").toString(), "xf",
            setup.jdk().resolve("lib/src.zip").toString(), name + "/"));
    Path module = folder.resolve(name);
    Files.delete(module.resolve("module-info.java"));
    Path list = folder.resolve("sources");
    try (Stream<Path> paths = Files.walk(module)) {
      List<String> sources =
          paths.filter(Files::isRegularFile).map(path -> "\"" + path + "\"").sorted().toList();
      Files.write(list, sources.stream().limit(setup.scaled(sources.size())).toList());
    }
    return List.of("-cp", setup.library("workloads.jar"), "workloads.Javac", "-nowarn",
        "-proc:none", "-implicit:none", "--patch-module", name + "=" + module, "-d", "classes",
        "@" + list);
  }

  private static ProfiledRun compile(Setup setup, Profiler profiler, List<String> arguments)
      throws IOException, InterruptedException {
    Path folder = profiler.newFolder(setup, "javac");
    Child.Result javac = Child.run(setup, folder, ProfiledRun.command(setup, profiler, arguments));
    Folders.delete(folder.resolve("classes"));
    return ProfiledRun.read(setup, profiler, folder, javac);
  }
}
