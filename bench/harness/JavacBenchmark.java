package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** javac compiles the JDK's java.xml module: deep stacks, and a JIT that never settles. */
final class JavacBenchmark {
  private JavacBenchmark() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    Table.title("javac compiling java.xml, JDK " + setup.options().jdk());
    List<String> arguments = unpackSources(setup);
    Rounds<Profiler, ProfiledRun> rounds = Rounds.interleave(
        setup.rounds(3), Profiler.ALL, profiler -> compile(setup, profiler, arguments));
    Comparison<ProfiledRun> comparison = new Comparison<>(rounds, run -> run);
    comparison.printCost();
    comparison.printSampling();
    comparison.printAgainstNone("process CPU", Unit.SECONDS, run -> run.process().cpuSeconds());
  }

  /** Returns the JVM arguments that compile them. */
  private static List<String> unpackSources(Setup setup) throws IOException, InterruptedException {
    Path folder = setup.newFolder("sources");
    Child.run(setup, folder,
        List.of(setup.jdk().resolve("bin/jar").toString(), "xf",
            setup.jdk().resolve("lib/src.zip").toString(), "java.xml/"));
    Path module = folder.resolve("java.xml");
    Files.delete(module.resolve("module-info.java"));
    Path list = folder.resolve("sources");
    try (Stream<Path> paths = Files.walk(module)) {
      List<String> sources =
          paths.filter(Files::isRegularFile).map(path -> "\"" + path + "\"").sorted().toList();
      Files.write(list, sources.stream().limit(setup.scaled(sources.size())).toList());
    }
    return List.of("-cp", setup.library("workloads.jar"), "workloads.Javac", "-nowarn",
        "-proc:none", "-implicit:none", "--patch-module", "java.xml=" + module, "-d", "classes",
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
