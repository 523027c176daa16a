package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** What following native allocations costs: on a malloc and its free, and on a whole service. */
final class NativeMemoryBenchmarks {
  private static final String INTERVAL = "512k";
  private static final double MEAN_BLOCK = 268; // as in bench/native/malloc_pairs.c
  private static final int PHASE_SECONDS = 12; // of warm-up, and then of measurement
  private static final int LEAST_PHASE_SECONDS = 4; // for a cold service to answer at all

  private enum Tracker {
    NONE("no profiler"),
    DUNLIN("Dunlin"),
    ASYNC_PROFILER("async-profiler"),
    ASYNC_WITHOUT_FREES("async-profiler, nofree");

    private final String label;

    Tracker(String label) {
      this.label = label;
    }

    List<String> flags(Setup setup) {
      String async = "-agentpath:" + setup.library(Profiler.ASYNC_LIBRARY)
          + "=start,nativemem=" + INTERVAL + ",jfr,file=profile.jfr";
      return switch (this) {
        case NONE -> List.of();
        case DUNLIN ->
          List.of(Profiler.dunlinFlag(setup, "cpu=off", "alloc=off", "nativemem=" + INTERVAL));
        case ASYNC_PROFILER -> List.of(async);
        case ASYNC_WITHOUT_FREES -> List.of(async + ",nofree");
      };
    }
  }

  /** Seconds a pair. */
  private record Pairs(double oneThread, double twoThreads) {}

  /** After warm-up. */
  private record Served(double cpuPerRequest, double cost) {}

  private NativeMemoryBenchmarks() {}

  static void pairs(Setup setup) throws IOException, InterruptedException {
    Table.title("A malloc and its free, sampled at " + INTERVAL + ", JDK " + setup.options().jdk());
    Rounds<Tracker, Pairs> rounds = Rounds.interleave(
        setup.rounds(7), List.of(Tracker.values()), tracker -> timePairs(setup, tracker));
    printPairs(rounds, "", Pairs::oneThread);
    printPairs(rounds, "on two threads, ", Pairs::twoThreads);
  }

  private static void printPairs(
      Rounds<Tracker, Pairs> rounds, String prefix, ToDoubleFunction<Pairs> time) {
    Series plain = rounds.series(Tracker.NONE, time);
    Table.row(prefix + "a pair, no profiler", plain, Unit.NANOSECONDS);
    for (Tracker tracker : Tracker.values()) {
            if (tracker != Tracker.NONE) {
              Table.row(prefix + "added by " + tracker.label,
                  rounds.series(tracker, time).minus(plain), Unit.NANOSECONDS);
            }
          }
          Series added = rounds.series(Tracker.DUNLIN, time).minus(plain);
          Table.row(prefix + "Dunlin / async-profiler",
              added.over(rounds.series(Tracker.ASYNC_PROFILER, time).minus(plain)), Unit.RATIO,
              0.5);
      }

      private static Pairs timePairs(Setup setup, Tracker tracker)
          throws IOException, InterruptedException {
        Path folder = setup.newFolder("nativemem-" + tracker.label);
        List<String> flags = new ArrayList<>(tracker.flags(setup));
        flags.add("--enable-native-access=ALL-UNNAMED");
        flags.add("-Djava.library.path=" + setup.library(""));
        List<String> command = Profiler.java(
            setup.jdk(), flags, setup.workload("MallocPairs", setup.scaled(1_000_000)));
        Facts facts = Facts.read(Child.run(setup, folder, command).output());
        if (tracker == Tracker.DUNLIN) {
          double seen = Facts.exported(setup, folder, "--event", "nativemem", "--frames", "2")
                            .get("Java_workloads_MallocPairs_replace;malloc");
          if (Math.abs(seen / (facts.get("pairs") * MEAN_BLOCK) - 1) > 0.25)
            throw new IOException("Dunlin saw " + seen + " bytes in " + folder);
        }
        // async-profiler writes every free.
        if (!setup.options().keep())
          Files.deleteIfExists(folder.resolve("profile.jfr"));
        return new Pairs(facts.get("ONE_THREAD") / 1e9, facts.get("TWO_THREADS") / 1e9);
      }

      static void tomcat(Setup setup) throws IOException, InterruptedException {
        Table.title(
            "Tomcat with live and nativemem against the defaults, JDK " + setup.options().jdk());
        Rounds<Boolean, Served> rounds = Rounds.interleave(
            setup.rounds(4), List.of(false, true), withMemory -> serve(setup, withMemory));
        Table.row("process CPU a request, defaults", rounds.series(false, Served::cpuPerRequest),
            Unit.MICROSECONDS);
        Table.row("process CPU a request, with both / defaults",
            rounds.ratio(true, false, Served::cpuPerRequest), Unit.RATIO, 1.01);
        Series defaults = rounds.series(false, Served::cost);
        Table.row("whole cost as Dunlin reports it, defaults", defaults, Unit.PERCENT);
        Table.row("what the two add to that", rounds.series(true, Served::cost).minus(defaults),
            Unit.PERCENT, 0.01);
      }

      private static Served serve(Setup setup, boolean withMemory)
          throws IOException, InterruptedException {
        Path folder = setup.newFolder("memory-tomcat-" + (withMemory ? "both" : "defaults"));
        Path output = folder.resolve(Profiler.OUTPUT);
        String flag = withMemory ? Profiler.dunlinFlag(setup, "live", "nativemem=" + INTERVAL)
                                 : Profiler.dunlinFlag(setup);
        List<String> command = Profiler.java(setup.jdk(), List.of(flag),
            Service.arguments(setup, List.of("-Xmx512m"), "service.Shop"));
        long seconds = Math.max(LEAST_PHASE_SECONDS, setup.scaled(PHASE_SECONDS));
        try (Child shop = new Child(setup, folder, command)) {
          Service service = Service.await(setup, shop);
          service.flood(seconds);
          DunlinInfo warm = new DunlinInfo(setup, output);
          double warmCpu = shop.live().cpuSeconds();
          long requests = service.flood(seconds);
          double cpu = shop.live().cpuSeconds() - warmCpu;
          shop.finish();
          DunlinInfo last = new DunlinInfo(setup, output);
          if (withMemory && last.number("nativemem.samples") == 0)
            throw new IOException("no native allocation was sampled in " + folder);
          return new Served(cpu / requests, last.costSince(warm));
        }
      }
    }
