// Methods that are timed from start-up have exact counts, in the right contexts, and true times.
#include <unistd.h>

#include "tests/timing/exact_support.h"

namespace {

constexpr double kMillisecond = 1e6;
constexpr double kDefaultMemory = 64 << 20;
const Strings kQuickJvm = {"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"};

std::string with(const std::string &program, long number) {
  return program + " " + std::to_string(number);
}

// The calls of a program whose `main` repeats `each` for some rounds.
Values repeated(long rounds, const Values &each, const Values &once = {}) {
  Values calls = {{"main", 1}};
  for (const auto &[context, count] : each) calls["main;" + context] += count * rounds;
  for (const auto &[context, count] : once) calls["main;" + context] += count;
  return calls;
}

const Values kExits = {
    {"returns", 1},
    {"catchesItsOwn", 1},
    {"catchesItsOwn;later", 1},
    {"catchesFromFarBelow", 1},
    {"catchesFromFarBelow;letsPass", 1},
    {"catchesFromFarBelow;letsPass;catchesTheWrongType", 1},
    {"catchesFromFarBelow;letsPass;catchesTheWrongType;raises", 1},
    {"catchesFromFarBelow;later", 1},
    {"raises", 1},
    {"cleansUpUnderLock", 1},
    {"cleansUpUnderLock;raises", 1},
    {"cleansUpUnderLock;later", 1},
    {"throwsAnother", 1},
    {"throwsAnother;raises", 1},
    {"returnsFromFinally", 1},
    {"returnsFromFinally;raises", 1},
    {"catchesFromTheJvm", 1},
    {"catchesFromTheJvm;dereferences", 1},
    {"catchesFromTheJvm;later", 1},
    {"later", 1},
};

const Values kShapes = {
    {"add", 3},
    {"add;add", 2},
    {"add;add;add", 1},
    {"lambda$main$0", 1},
    {"lambda$main$0;leaf", 1},
    {"referenced", 1},
    {"Lazy.locksItself", 1},
    {"Lazy.locksItself;Lazy.locksItsClass", 1},
    {"Greeter.greet", 1},
    {"Greeter.greet;leaf", 1},
    {"Greeter.create", 1},
    {"fibonacci", 1},
    {"fibonacci;fibonacci", 2},
    {"fibonacci;fibonacci;fibonacci", 2},
    {"isEven", 1},
    {"isEven;isOdd", 1},
    {"isEven;isOdd;isEven", 1},
};

const Values kShapesOnce = {
    {"Lazy.<clinit>", 1},   {"Lazy.<clinit>;leaf", 1},   {"Lazy.<init>", 1},
    {"Broken.<clinit>", 1}, {"Broken.<clinit>;leaf", 1}, {"leaf", 1},
};

const Values kThreePrologues = {
    {"Child.<init>", 3},          {"Child.<init>;check", 2},
    {"Child.<init>;fallBack", 1}, {"Child.<init>;Parent.<init>", 2},
    {"Child.<init>;body", 2},     {"later", 3},
};

struct Construction {
  std::string type_and_fault;
  std::string last_constructor;
  Values calls_from_there;

  std::string program(long rounds) const {
    return with("Constructors " + type_and_fault, rounds);
  }

  Values round() const {
    Values calls = {{"catches", 1}, {"returnsAtOnce", 1}, {"later", 1}};
    if (!type_and_fault.ends_with("NOTHING")) calls["catches;later"] = 1;
    for (std::string context : {"", "catches;", "returnsAtOnce;"}) {
      for (const std::string &constructor : split(last_constructor, ';')) {
        calls[context + constructor] = 1;
        context += constructor + ";";
      }
      for (const auto &[callee, count] : calls_from_there) calls[context + callee] = count;
    }
    return calls;
  }
};

const std::string kChain = "Chain.<init>;Chain.<init>;Child.<init>";

const Construction kConstructions[] = {
    {"Chain NOTHING", kChain, {{"argument", 1}, {"Parent.<init>", 1}, {"body", 1}}},
    {"Chain ARGUMENT", kChain, {{"argument", 1}}},
    {"Chain PARENT", kChain, {{"argument", 1}, {"Parent.<init>", 1}}},
    {"Chain BODY", kChain, {{"argument", 1}, {"Parent.<init>", 1}}},
    {"Orphan NOTHING", "Orphan.<init>", {{"Orphan.hook", 2}, {"body", 1}}},
    {"Orphan PARENT", "Orphan.<init>", {{"Orphan.hook", 1}}},
};

const Strings kOverflows = {"plain", "locked", "cleaning", "catching"};
constexpr int kOverflowRounds = 16;

// The main class's runs once, in whichever program uses it first.
Values without_initialiser(Values calls) {
  calls.erase("<clinit>");
  return calls;
}

void expect_calls(const Timing &timing, const std::string &program, const Values &calls) {
  EXPECT_EQ(without_initialiser(timing.of_program(program).contexts("calls")), calls) << program;
}

// Collapsed stacks spell them alike, and reports do not.
void expect_overloads_apart(const Timing &shapes, long rounds) {
  std::map<std::string, Json> rows = shapes.methods();
  EXPECT_EQ(rows.at("add(int)")["calls"].number(), 3 * rounds);
  EXPECT_EQ(rows.at("add(long)")["calls"].number(), 2 * rounds);
  EXPECT_EQ(rows.at("add(String,double)")["calls"].number(), rounds);
}

void expect_overflows_counted(const Timing &timing, const std::string &way) {
  SCOPED_TRACE(way);
  Timing overflows = timing.of_program(with("Overflows " + way, kOverflowRounds));
  double entered = timing.fact(way + ".entered");
  EXPECT_EQ(without_initialiser(overflows.calls_per_method()),
            (Values{{"main", 1}, {way, entered}, {"later", kOverflowRounds}}));
  Values contexts = overflows.contexts("calls");
  EXPECT_EQ(contexts["main;" + way], kOverflowRounds);
  EXPECT_EQ(contexts["main;later"], kOverflowRounds);
  if (way == "cleaning") {
    EXPECT_EQ(timing.fact("cleaning.cleaned"), entered);
  }
}

class Counts : public TimingTest {
 protected:
  // Returns what the JVM printed.
  std::string expect_exact(long rounds, Strings flags) const {
    Strings programs = {with("Exits", rounds), with("Shapes", rounds)};
    for (const Construction &each : kConstructions) programs.push_back(each.program(rounds));
    for (const std::string &way : kOverflows) {
      programs.push_back(with("Overflows " + way, kOverflowRounds));
    }
    if (jdk() >= 25) programs.push_back(with("Prologues", 3 * rounds));
    flags.insert(flags.end(), {"-Xss256k", "-XX:+UseSerialGC"});
    Timing timing = time(programs, "depth=16", flags);

    expect_calls(timing, programs[0], repeated(rounds, kExits));
    expect_calls(timing, programs[1], repeated(rounds, kShapes, kShapesOnce));
    expect_overloads_apart(timing.of("Shapes"), rounds);
    for (const Construction &each : kConstructions) {
      expect_calls(timing, each.program(rounds), repeated(rounds, each.round()));
    }
    for (const std::string &way : kOverflows) expect_overflows_counted(timing, way);
    if (jdk() >= 25) expect_calls(timing, programs.back(), repeated(rounds, kThreePrologues));
    for (const char *main_class : {"Exits", "Shapes", "Constructors", "Overflows", "Prologues"}) {
      EXPECT_EQ(timing.of(main_class).calls_not_ended(), Values{}) << main_class;
    }
    return timing.recording.jvm.out;
  }

  // Only the timed classes and the probes are compiled, early, and while their thread waits.
  void expect_exact_when_compiled(const std::string &compiler) const {
    Strings flags = {compiler, "-Xbatch", "-XX:CompileThreshold=200", "-XX:+PrintCompilation",
                     "-XX:CompileCommand=quiet"};
    for (std::string name :
         {"Exits", "Shapes", "Constructors", "Overflows", "Prologues", "java/lang/DunlinProbes"}) {
      flags.push_back("-XX:CompileCommand=compileonly," + name + "*.*");
    }
    std::string log = expect_exact(sized(600, 100'000), flags);
    for (const char *method : {"Exits::cleansUpUnderLock", "Exits::returns", "Chain::<init>",
                               "Lazy::locksItself", "Overflows::locked"}) {
      EXPECT_TRUE(log.contains(method)) << method << " was not compiled";
    }
    EXPECT_FALSE(log.contains("COMPILE SKIPPED") || log.contains("not compilable")) << log;
  }
};
ON_EVERY_JDK(Counts);

TEST_P(Counts, AreExactInTheInterpreter) {
  expect_exact(30, {"-Xint"});
}

TEST_P(Counts, AreExactUnderTheQuickCompiler) {
  expect_exact_when_compiled("-XX:TieredStopAtLevel=1");
}

TEST_P(Counts, AreExactUnderTheOptimisingCompiler) {
  expect_exact_when_compiled("-XX:-TieredCompilation");
}

Values maze_calls(const Timing &timing) {
  Values calls = {{"<clinit>", 1}, {"<init>", 1}, {"main", 1}, {"later", 1}};
  for (const char *way : {"north", "east", "south", "west"}) calls[way] = timing.fact(way);
  return calls;
}

Json summary_of(const Timing &timing) {
  return Json(timing.recording.ask("report", {"--event", "time", "--json"}))["timing"];
}

TEST_P(Counts, HoldPastTheDepthLimitAndInfoDescribesThem) {
  Timing timing = time({"Maze 50 300", "Constructors Orphan PARENT 100"}, "depth=4", kQuickJvm);
  EXPECT_EQ(timing.calls_per_method(), maze_calls(timing));
  EXPECT_EQ(timing.contexts("calls")["main;later"], 1);
  // `main` and three steps fit.
  EXPECT_EQ(summary_of(timing)["truncated_calls"].number(), 50 * (300 - 3));

  Json info = timing.info();
  EXPECT_EQ(info["peak_depth"].number(), 1 + 300);
  EXPECT_EQ(info["repaired_exits"].number(), 3 * 100);
  EXPECT_GT(info["context_hit_percent"].number(), 50);
  EXPECT_LT(info["context_hit_percent"].number(), 100);
  EXPECT_TRUE(info["stack_hit_percent"].is_null());
  EXPECT_TRUE(timing.recording.ask("info").contains("peak depth 301; 300 repaired exits"));
}

TEST_P(Counts, AreKeptPerThreadAndMerged) {
  constexpr int kWaves = 3, kThreads = 64, kCalls = 100;
  Timing timing = time({"Crews 3 64 100 0"}, "", kQuickJvm);
  Values expected;
  for (int i = 0; i < kThreads; i++) {
    std::string thread = "crew-" + std::to_string(i) + ";";
    expected[thread + "job"] = expected[thread + "job;shift"] = kWaves;
    expected[thread + "job;shift;step"] = kWaves * (kCalls + i);
  }
  Timing crews = timing.of_threads("crew-*");
  EXPECT_EQ(crews.contexts("calls", {"--by", "thread"}), expected);
  EXPECT_EQ(crews.contexts("calls"),
            (Values{{"job", kWaves * kThreads},
                    {"job;shift", kWaves * kThreads},
                    {"job;shift;step", kWaves * kThreads * (kCalls + (kThreads - 1) / 2.0)}}));
  EXPECT_EQ(timing.of_threads("crew-7").methods().at("step")["latency"]["count"].number(),
            kWaves * (kCalls + 7));
  EXPECT_EQ(timing.calls_not_ended(), Values{});
}

// Nothing in these depends on the JDK.
class Tables : public TimingTest {};
ON_JDKS_FROM(25, Tables);

TEST_P(Tables, LoseNoCallWhileTheyAreCollected) {
  Timing timing = time({with("Crews 1 4 500", sized(2200, 30'000))}, "", kQuickJvm);
  for (int i = 0; i < 4; i++) {
    std::string thread = "crew-" + std::to_string(i);
    double shifts = timing.fact(thread);
    EXPECT_EQ(timing.of_threads(thread).contexts("calls"),
              (Values{{"job", 1}, {"job;shift", shifts}, {"job;shift;step", shifts * (500 + i)}}));
  }
  EXPECT_EQ(timing.calls_not_ended(), Values{});
}

TEST_P(Tables, StayUnderTheCapWithExactCountsWhenNoContextRepeats) {
  constexpr double kCap = 16 << 20;
  Strings maze = {with("Maze", sized(25'000, 500'000)) + " 40"};
  Strings steady = {"-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC",
                    "-XX:TieredStopAtLevel=1"};
  Timing timing = time(maze, "memory=16m", steady);
  EXPECT_LE(timing.recording.counter("memory.peak_bytes"), kCap);
  EXPECT_GT(summary_of(timing)["overflow_calls"].number(), 0);
  EXPECT_EQ(timing.calls_per_method(), maze_calls(timing));

  // The kernel's count, in case the agent's own leaves something out.
  Launch bare = timed(maze, "", steady);
  bare.agent = "";
  EXPECT_LE(timing.fact("resident") - profile(bare).jvm.fact("resident"), kCap + (2 << 20));
}

TEST_P(Tables, HavePercentilesWithinTwoPercent) {
  Timing timing = time({"Latencies"}, "", kQuickJvm);
  Json latency = timing.methods().at("serve")["latency"];
  EXPECT_EQ(latency["count"].number(), 1200);
  for (const char *rank : {"min_ns", "p50_ns", "p99_ns", "p999_ns", "max_ns"}) {
    EXPECT_TRUE(timing.agrees(rank, latency[rank].number(), 2));
  }
}

class Times : public TimingTest {
 protected:
  void watch_lingering(const std::string &kind) const {
    Timing timing = {.recording = {}, .main_class = "Lingering"};
    Process jvm(command(timed({"Lingering " + kind}, "clock=both", kQuickJvm), timing.recording));
    jvm.await_output("burnt ");
    EXPECT_TRUE(eventually([&] {
      usleep(200'000);
      Outcome so_far = run({dunlin_path(), "export", timing.recording.folder, "--format",
                            "collapsed", "--event", "time"});
      return so_far.status == 0 &&
             Profile::parse(so_far.out).under("Lingering.waits").total() > 1000 * kMillisecond;
    }));
    Json waits = timing.methods().at("waits");
    EXPECT_EQ(waits["calls"].number(), 1);
    EXPECT_TRUE(waits["latency"].is_null());
    EXPECT_GE(timing.total("serves"), waits["total"].number());
    EXPECT_TRUE(timing.recording.ask("report", {"--event", "time"}).contains("Still running"));
    double cpu_so_far = waits["self_values"]["cpu-ns"].number();

    timing.recording.jvm = jvm.finish();
    EXPECT_EQ(timing.recording.jvm.status, 0) << timing.recording.jvm;
    // What was shown early is not counted again.
    waits = timing.methods().at("waits");
    EXPECT_EQ(waits["calls"].number(), 1);
    EXPECT_TRUE(timing.agrees("waits", waits["total"].number()));
    EXPECT_TRUE(timing.agrees("waits", waits["latency"]["max_ns"].number(), 2));
    EXPECT_GE(waits["total_values"]["cpu-ns"].number(), 0.99 * timing.fact("burnt"));
    EXPECT_LT(waits["total_values"]["cpu-ns"].number(), 1.8 * timing.fact("burnt"));
    if (kind == "platform") {
      EXPECT_GE(cpu_so_far, 0.99 * timing.fact("burnt"));
    }
    EXPECT_EQ(timing.recording.ask("report", {"--event", "time", "--by", "thread"})
                  .contains("count for the carriers"),
              kind == "virtual");
  }
};
ON_EVERY_JDK(Times);

TEST_P(Times, OfARunningCallShowSoFar) {
  watch_lingering("platform");
}

TEST_P(Times, OfCallsInFlightAtExitAreKept) {
  Timing timing = time({"Quitting"}, "", kQuickJvm);
  Values calls = timing.contexts("calls");
  EXPECT_GE(calls["works;step"], timing.fact("steps"));
  calls.erase("works;step");
  EXPECT_EQ(calls, (Values{{"<clinit>", 1},
                           {"main", 1},
                           {"main;decides", 1},
                           {"main;decides;quits", 1},
                           {"cleansUp", 1},
                           {"sleeps", 1},
                           {"works", 1}}));
  for (const char *method : {"main", "decides", "quits", "sleeps", "works"}) {
    double measured = timing.total(method) + timing.total(method, "probe-ns");
    EXPECT_GE(measured, 0.99 * timing.fact("slept")) << method;
  }
  Values open = timing.calls_not_ended();
  EXPECT_LE(open["step"], 1);
  open.erase("step");
  EXPECT_EQ(open, (Values{{"main", 1}, {"decides", 1}, {"quits", 1}, {"sleeps", 1}, {"works", 1}}));
}

TEST_P(Times, OfBothClocksMatchTheProgramsOwn) {
  Timing timing = time({"Clocks"}, "clock=both", kQuickJvm);
  for (std::string method : {"sleeps", "spins"}) {
    EXPECT_TRUE(timing.agrees(method, timing.total(method)));
    EXPECT_TRUE(timing.agrees(method + ".cpu", timing.total(method, "cpu-ns"), 5));
  }
  for (std::string value : {"ns", "cpu-ns"}) {
    auto fact = [&](const std::string &method, const char *side) {
      return timing.fact(method + (value == "ns" ? "" : ".cpu") + side);
    };
    double self = timing.self("caller", value);
    EXPECT_GE(self, 0.99 * fact("caller", ".inside")) << value;
    EXPECT_LE(self, 1.01 * (fact("caller", ".outside") - fact("sleeps", ".inside") -
                            fact("spins", ".inside")))
        << value;
    EXPECT_EQ(timing.total("caller", value),
              self + timing.total("sleeps", value) + timing.total("spins", value));
  }
  EXPECT_GT(timing.info()["probe"]["cpu_inner_ns"].number(), 0);
}

TEST_P(Times, LoseTheProbesCalibratedCost) {
  constexpr long kCalls = 200'000;
  Timing timing = time({with("Chatter", kCalls), "Exits 1"}, "", kQuickJvm);
  Json probe = timing.info()["probe"], summary = summary_of(timing);
  // Reading the clock alone takes longer.
  EXPECT_GT(probe["inner_ns"].number(), 1);
  EXPECT_GT(probe["outer_ns"].number(), 1);
  EXPECT_GE(summary["probe_cost_ns"].number(),
            probe["inner_ns"].number() + probe["outer_ns"].number() - 0.01);

  EXPECT_GT(timing.self("word", "probe-ns"), kCalls);
  EXPECT_GT(timing.self("chatters", "probe-ns"), kCalls);
  double removed = timing.total("chatters", "probe-ns");
  EXPECT_TRUE(timing.agrees("chatters", timing.total("chatters") + removed));
  EXPECT_GE(summary["removed_ns"].number(), removed);
  EXPECT_GT(summary["too_short_below_ns"].number(), summary["probe_cost_ns"].number());
  EXPECT_TRUE(timing.recording.ask("report", {"--event", "time"}).contains("was removed"));
}

TEST_P(Times, KeepCollectionPausesApart) {
  // The young generation holds everything, so the program's four collections are the only ones.
  Timing timing = time({"Pauses"}, "", {"-XX:+UseSerialGC", "-Xms256m", "-Xmn128m"});
  double paused = timing.self("collects", "gc-ns");
  // The JVM's own count is in whole milliseconds, and starts and stops elsewhere in the pause.
  EXPECT_GE(paused, 0.9 * timing.fact("paused") - 4 * kMillisecond);
  EXPECT_GT(paused, 0);
  EXPECT_GE(timing.self("collects"), 0.99 * timing.fact("slept"));
  EXPECT_EQ(timing.total("collects"), timing.self("collects") + paused);
  EXPECT_TRUE(timing.agrees("collects", timing.total("collects")));
  EXPECT_TRUE(timing.agrees("collects", timing.total("caller")));
  EXPECT_EQ(timing.self("caller", "gc-ns"), 0);
  EXPECT_EQ(timing.total("caller", "gc-ns"), paused);
  EXPECT_WITHIN_PERCENT(timing.self("waits", "gc-ns"), paused, 1);
  EXPECT_EQ(timing.total("calm", "gc-ns"), 0);
  EXPECT_TRUE(timing.recording.ask("report", {"--event", "time"}).contains("In GC"));
}

class VirtualThreads : public Times {};
ON_JDKS_FROM(21, VirtualThreads);

TEST_P(VirtualThreads, KeepTheirCallsFromCarrierToCarrier) {
  constexpr double kThreads = 100'000;
  Timing timing = time({"Swarm 100000 2"}, "",
                       {"-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
                        "-Djdk.virtualThreadScheduler.parallelism=4"});
  EXPECT_GT(timing.fact("moved"), 0);
  Values expected = {{"<clinit>", 1}, {"main", 1}};
  for (auto [root, share] : {std::pair{"succeeds", 0.75}, std::pair{"fails", 0.25}}) {
    std::string context = root;
    expected[context] = expected[context + ";later"] = share * kThreads;
    for (const char *callee : {";descends", ";descends", ";waits", ";woke"}) {
      expected[context += callee] = share * kThreads;
    }
  }
  EXPECT_EQ(timing.contexts("calls"), expected);
  EXPECT_EQ(timing.calls_not_ended(), Values{});
  EXPECT_TRUE(timing.agrees("waits", timing.total("waits")));
  EXPECT_LE(timing.recording.counter("memory.peak_bytes"), kDefaultMemory);
  Json info = timing.info();
  EXPECT_EQ(info["repaired_exits"].number(), 0);
  EXPECT_GT(info["stack_hit_percent"].number(), 0);
  EXPECT_LT(info["stack_hit_percent"].number(), 100);
}

TEST_P(VirtualThreads, AreChargedOnlyTheirOwnCpuTime) {
  Timing timing = time({"Sharing"}, "clock=both", {"-Djdk.virtualThreadScheduler.parallelism=1"});
  // Untimed threads use as much again on the same carrier.
  double spun = timing.fact("spun");
  EXPECT_GE(timing.total("spins", "cpu-ns"), 0.99 * spun);
  EXPECT_LT(timing.total("spins", "cpu-ns"), 1.6 * spun);
  EXPECT_LT(timing.total("sleeps", "cpu-ns"), 0.6 * spun);
  EXPECT_GE(timing.total("sleeps"), 0.99 * 4 * 100 * kMillisecond);
}

TEST_P(VirtualThreads, ShowARunningCallsTimeSoFar) {
  watch_lingering("virtual");
}

}  // namespace
