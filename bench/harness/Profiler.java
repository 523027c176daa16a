package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The profilers, at like settings. Each writes below OUTPUT in its JVM's folder. */
enum Profiler {
  NONE("no profiler"),
  DUNLIN("Dunlin"),
  ASYNC_PROFILER("async-profiler"),
  JFR("JFR");

  static final List<Profiler> ALL = List.of(values());
  static final List<Profiler> REAL = List.of(DUNLIN, ASYNC_PROFILER, JFR);
  static final List<Profiler> SAMPLERS = List.of(DUNLIN, ASYNC_PROFILER);
  static final List<Profiler> NONE_AND_SAMPLERS = List.of(NONE, DUNLIN, ASYNC_PROFILER);
  static final String OUTPUT = "profile";
  static final String JFR_FILE = OUTPUT + "/profile.jfr";
  static final String ASYNC_LIBRARY = "linux-x64/libasyncProfiler.so";
  static final String ASYNC_OPTIONS =
      "start,event=cpu,interval=10ms,alloc=512k,jfr,file=" + JFR_FILE;

  private final String label;

  Profiler(String label) {
    this.label = label;
  }

  /** The flag that loads Dunlin at its defaults, but for the given options and the user's. */
  static String dunlinFlag(Setup setup, String... options) {
    List<String> all = new ArrayList<>(List.of("out=" + OUTPUT));
    if (!setup.options().agent().isEmpty())
      all.add(setup.options().agent());
    all.addAll(List.of(options));
    return "-agentpath:" + setup.library("libdunlin.so") + "=" + String.join(",", all);
  }

  static List<String> java(Path jdk, List<String> flags, List<String> arguments) {
    List<String> command = new ArrayList<>(List.of(jdk.resolve("bin/java").toString()));
    command.addAll(flags);
    command.addAll(arguments);
    return command;
  }

  List<String> java(Setup setup, List<String> arguments) {
    return java(setup.jdk(), flags(setup), arguments);
  }

  Path newFolder(Setup setup, String benchmark) throws IOException {
    Path folder = setup.newFolder(benchmark + "-" + label);
    if (this != DUNLIN)
      Files.createDirectory(folder.resolve(OUTPUT)); // Dunlin makes its own
    return folder;
  }

  private List<String> flags(Setup setup) {
    if (this == DUNLIN)
      return List.of(dunlinFlag(setup));
    if (this == ASYNC_PROFILER)
      return List.of("-agentpath:" + setup.library(ASYNC_LIBRARY) + "=" + ASYNC_OPTIONS);
    if (this == JFR) {
      return List.of("-XX:StartFlightRecording=settings=profile,filename=" + JFR_FILE,
          "-XX:FlightRecorderOptions=stackdepth=2048"); // as deep as the others go
    }
    return List.of();
  }

  @Override
  public String toString() {
    return label;
  }
}
