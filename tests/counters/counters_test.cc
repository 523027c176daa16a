// The counts of programs that know their own answers.
#include <algorithm>
#include <map>

#include "tests/control/running_jvm.h"

namespace {

// By the frames below a title, with `;` between them.
using Counts = std::map<std::string, double>;

const std::string kExceptions = "Exceptions created";
const Strings kOn = {"--counters"};
const Strings kOff = {"--counters=off"};

Counts counts(const Recording &recording, const std::string &title,
              const std::string &threads = "*") {
  Counts found;
  for (const Stack &stack :
       recording.collapsed({"--event", "counters", "--thread", threads}).stacks) {
    if (stack.frames.at(0) != title) continue;
    found[stack.frames.at(1) + (stack.frames.size() > 2 ? ";" + stack.frames[2] : "")] +=
        stack.value;
  }
  return found;
}

// Without the exceptions that the JDK creates for itself.
Counts own_exceptions(const Recording &recording, const std::string &thread) {
  Counts found = counts(recording, kExceptions, thread);
  std::erase_if(found, [](const auto &count) {
    return !count.first.contains("Throwing") && !count.first.contains("[");
  });
  return found;
}

Counts created(double times) {
  return {{"java.lang.Throwable;Throwing.everyWay", 4 * times},
          {"Throwing$Stackless;Throwing.everyWay", times},
          {"Throwing$Unfilled;Throwing.everyWay", times},
          {"Throwing$Delegating;Throwing.everyWay", times},
          {"Throwing$Wrapping;Throwing.everyWay", times},
          {"Throwing$Plain;Throwing$Wrapping.<init>", times},
          {"Throwing$Plain;Throwing.<init>", times},
          {"Throwing$Plain;Throwing.everyWay", times},
          {"java.lang.ArithmeticException;Throwing.divide", times}};
}

double total(const Counts &counts, const std::string &start = "") {
  double sum = 0;
  for (const auto &[stack, count] : counts) sum += stack.starts_with(start) ? count : 0;
  return sum;
}

double lines_with(const std::string &output, const std::string &text) {
  return static_cast<double>(std::ranges::count_if(
      split(output, '\n'), [&](const std::string &line) { return line.contains(text); }));
}

// Only the exceptions' code is compiled, and early.
Start events(int jdk, Strings flags) {
  flags.insert(flags.end(),
               {"-Xmx16m", "-XX:+UseSerialGC", "-Xbatch", "-XX:-OmitStackTraceInFastThrow",
                "-XX:Tier4InvocationThreshold=300", "-XX:Tier0InvokeNotifyFreqLog=5",
                "-XX:Tier3InvokeNotifyFreqLog=5", "-XX:CompileCommand=quiet"});
  for (const char *type : {"Throwing*", "*Throwable", "*Exception", "*DunlinCounters"}) {
    flags.push_back(std::string("-XX:CompileCommand=compileonly,") + type + "::*");
  }
  return {.jdk = jdk,
          .flags = flags,
          .class_path = runfile("tests/counters/events.jar"),
          .main_class = "Events"};
}

// The JVM's log has one line for each method that it made, and says whether it is only a stub.
void expect_compilations_as_logged(const Recording &recording, const std::string &log) {
  double made = 0, loops = 0, by_c2 = 0;
  for (const std::string &line : split(log, '\n')) {
    if (!line.starts_with("<nmethod ") || line.contains("'c2n'") || line.contains("'cnt'"))
      continue;
    made++;
    loops += line.contains("compile_kind='osr'") ? 1 : 0;
    by_c2 += line.contains("level='4'") && line.contains("Throwing throwAndCatch") ? 1 : 0;
  }
  Counts compiled = counts(recording, "Methods compiled");
  EXPECT_EQ(total(compiled), made);
  EXPECT_EQ(compiled["running loops (OSR)"], loops);
  EXPECT_GT(by_c2, 0);
}

class Counters : public JdkTest {};
ON_EVERY_JDK(Counters);

TEST_P(Counters, AreExactFromStartUp) {
  Recording recording;
  std::string log = scratch_folder() + "/compilations";
  RunningJvm jvm(events(jdk(), {agent_flag(recording, "counters,cpu=off,alloc=off,memory=8m"),
                                "-Xcheck:jni", "-verbose:gc", "-XX:+UnlockDiagnosticVMOptions",
                                "-XX:+LogCompilation", "-XX:LogFile=" + log}));
  double creations = jvm.obey("create", 30);
  double throws = jvm.obey("throw", static_cast<int>(sized(800, 100'000)));
  double at_end_of_stack = jvm.obey("overflow", 0);
  double loads = jvm.obey("load", 20);
  double names = jvm.obey("flood", static_cast<int>(sized(100, 50'000)));
  double threads = jvm.obey("start", 25);
  jvm.obey("collect", 2);
  double in_full_heap = jvm.obey("fill", 0);
  Outcome outcome = jvm.process.finish();
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.err, "");
  EXPECT_FALSE(outcome.out.contains("WARNING")) << outcome;

  EXPECT_EQ(own_exceptions(recording, "create"), created(creations));
  EXPECT_EQ(own_exceptions(recording, "throw"), (Counts{{"Throwing$Plain;Throwing.fail", throws}}));
  EXPECT_EQ(own_exceptions(recording, "overflow"),
            (Counts{{"Throwing$Stackless;Throwing.atEndOfStack", 1},
                    {"Throwing$Stackless;Throwing.descend", at_end_of_stack}}));
  EXPECT_EQ(own_exceptions(recording, "fill"),
            (Counts{{"Throwing$Stackless;Throwing.untilHeapIsFull", in_full_heap}}));

  Counts flood = counts(recording, kExceptions, "flood");
  EXPECT_GE(flood["[overflow]"], names / 10);
  EXPECT_GT(total(flood, "Flood"), 0);
  EXPECT_EQ(total(flood, "Flood") + flood["[overflow]"], names);

  Counts loaded = counts(recording, "Classes loaded", "load");
  EXPECT_EQ(loaded["Events$Loader"], loads);
  EXPECT_EQ(loaded[jdk() == 8 ? "java.net.URLClassLoader" : "java.net.URLClassLoader (plugins)"],
            loads);
  EXPECT_GT(counts(recording, "Classes loaded", "main")["bootstrap"], 200);

  Counts started = counts(recording, "Threads started");
  EXPECT_EQ(started["crew-*-🐦-*"], threads);
  EXPECT_FALSE(started.contains("Dunlin"));

  // A young collection and the full one that follows it share a pause.
  double pauses = total(counts(recording, "GC pauses"));
  EXPECT_GE(pauses, 3);
  EXPECT_LE(pauses, lines_with(outcome.out, jdk() == 8 ? "GC (" : "Pause"));

  expect_compilations_as_logged(recording, read_file(log));
  EXPECT_GT(recording.counter("cost.counters_ns"), 0);
}

class Live : public JdkTest {};
INSTANTIATE_TEST_SUITE_P(, Live,
                         testing::ValuesIn(sized(0, 1) != 0
                                               ? jdks()
                                               : std::vector{jdks().front(), jdks().back()}));

TEST_P(Live, CountOnlyWhileOnWhateverIsTimed) {
  Recording recording;
  const Strings timed = {"--time", sized(0, 1) != 0 ? "*" : "java.lang.Throwable.*;Throwing*"};
  const Strings untimed = {"--time", "off"};
  RunningJvm jvm(events(jdk(), {agent_flag(recording, "cpu=off,alloc=off"), "-Xcheck:jni"}));
  double counted = 0, loads = 0, timed_calls = 0;
  bool counts_now = false, times_now = false;
  for (const Strings &change : {kOn, timed, untimed, kOff, timed, kOn, kOff, untimed, kOn}) {
    jvm.control("set", change);
    counts_now = change == kOn || (counts_now && change != kOff);
    times_now = change == timed || (times_now && change != untimed);
    double made = jvm.obey("create", 3), loaded = jvm.obey("load", 1);
    counted += counts_now ? made : 0;
    loads += counts_now ? loaded : 0;
    timed_calls += times_now ? total(created(made)) : 0;
  }
  jvm.control("stop");
  jvm.obey("create", 1);
  EXPECT_EQ(own_exceptions(recording, "create"), created(counted));
  EXPECT_EQ(counts(recording, "Classes loaded", "load")["Events$Loader"], loads);
  EXPECT_EQ(counts(recording, "Threads started")["load"], loads);
  Profile calls = recording.collapsed({"--event", "time", "--value", "calls"});
  EXPECT_EQ(calls.under("Throwing.everyWay")
                .where([](const Stack &stack) {
                  return stack.frames.back() == "java.lang.Throwable.<init>";
                })
                .total(),
            timed_calls);
  EXPECT_TRUE(jvm.is_unharmed());
  EXPECT_FALSE(jvm.process.so_far().out.contains("WARNING")) << jvm.process.so_far();
}

TEST(Hindered, CountersWorkWithAllTimedTheJvmsWalkerAndNoPerfData) {
  Recording recording;
  RunningJvm jvm(events(
      jdks().front(),
      {agent_flag(recording, "counters,time=*,walker=asgct,alloc=off"), "-XX:-UsePerfData"}));
  double creations = jvm.obey("create", 30);
  EXPECT_TRUE(jvm.is_unharmed());
  EXPECT_EQ(own_exceptions(recording, "create"), created(creations));
  EXPECT_TRUE(recording.property("note.counters").starts_with("Compilations are not counted"));
  EXPECT_EQ(counts(recording, "Methods compiled"), Counts{});
}

}  // namespace
