// Exact allocation counts, GC pauses and the live heap, against known amounts.
#include <map>

#include "tests/control/running_jvm.h"

namespace {

constexpr char kJar[] = "tests/heap/programs.jar";
constexpr double kMegabyte = 1 << 20;

class Heap : public JdkTest {
 protected:
  Recording run_program(const Strings &program, const std::string &options,
                        const Strings &flags = {}) const {
    Recording recording =
        profile({.options = options, .flags = flags, .program = program, .jar = kJar});
    EXPECT_EQ(warnings(recording.jvm), Strings{});
    return recording;
  }

  void expect_exact_counts(int count, const std::string &options, const Strings &flags) const {
    Recording recording = run_program({"Makers", std::to_string(count)}, options, flags);
    EXPECT_FALSE(recording.jvm.out.contains("WARNING")) << recording.jvm;
    Profile objects = recording.collapsed({"--event", "alloc", "--value", "objects"});
    const std::map<Strings, double> each_time = {
        {{"Makers.byNew", "Makers$Item"}, 1},
        {{"Makers.byArray", "long[]"}, 1},
        {{"Makers.byGrid", "short[][]"}, 1},
        {{"Makers.byGrid", "short[]"}, 2},
        {{"Makers$Item.byClone", "Makers$Item"}, 1},
        {{"Makers.byArrayClone", "int[]"}, 1},
        {{"Makers.byReflection", "Makers$Item"}, 1},
        {{"Makers.byReflectedArray", "Makers$Item[]"}, 0.5},
        {{"Makers.byReflectedArray", "Makers$First[]"}, 0.5},
        {{"Makers.byLambda", "Makers$$Lambda"}, 1},
        {{"Makers.byJni", "Makers$Item"}, 1},
    };
    for (const auto &[frames, share] : each_time) {
      EXPECT_EQ(at(objects, frames), 3 * count * share) << frames[0] << " " << frames[1];
    }
    EXPECT_EQ(at(objects, {"Makers.main", "Makers$First"}), 1);
    Profile one_thread = recording.collapsed({"--event", "alloc", "--thread", "maker1"});
    EXPECT_EQ(at(one_thread, {"Makers.byArray", "long[]"}), count * (16 + 1.5 * 8));
    // The JVM tells of no java.lang.Class that it makes for an array type.
    EXPECT_LT(recording.counter("alloc.missed_bytes"), 8000);
    EXPECT_EQ(static_cast<int64_t>(recording.counter("alloc.missed_bytes")) % 8, 0);

    Json pauses = Json(recording.ask("report", {"--event", "gc", "--json"}))["rows"];
    for (int i = 0; i < 3; i++) {
      EXPECT_EQ(pauses[i]["number"].number(), i + 1);
      EXPECT_GT(pauses[i]["ns"].number(), 0);
    }
    for (int i = 1; i < 3; i++) {
      EXPECT_EQ(pauses[i]["sites"][0]["creator"].text(), "Makers.betweenPauses");
      EXPECT_EQ(pauses[i]["sites"][0]["objects"].number(), 1000 * (i + 1));
    }
  }

  static double at(const Profile &profile, const Strings &frames) {
    return profile.where([&](const Stack &stack) { return stack.frames == frames; }).total();
  }
};
ON_JDKS_FROM(11, Heap);

// The small young generation and thresholds bring in every tier, and collections that move classes.
TEST_P(Heap, CountsEveryObjectExactlyAndByPause) {
  for (const char *collector : {"-XX:+UseG1GC", "-XX:+UseSerialGC"}) {
    expect_exact_counts(sized(8000, 2000000), "alloc=exact,cpu=off",
                        {collector, "-Xmn8m", "-XX:CompileThresholdScaling=0.1"});
  }
}

// 3,800 samples a site make one standard deviation 1.6%. JDK 11's sampler adds up to 7% here.
TEST_P(Heap, FindsWhatStaysAliveAndNotItsTwins) {
  Strings all = {"G1", "Parallel", "Z"};
  if (jdk() > 11) all.push_back("Shenandoah");  // the tests' JDK 11 is built without it
  const std::map<int, Strings> few = {
      {11, {"G1"}}, {17, {"Parallel"}}, {21, {"Z"}}, {25, {"G1", "Z"}}};
  for (const std::string &collector : sized(0, 1) ? all : few.at(jdk())) {
    SCOPED_TRACE(collector);
    Recording recording =
        run_program({"Hoard", "60"}, "alloc=16k,live,cpu=off",
                    {"-XX:+UnlockExperimentalVMOptions", "-XX:+Use" + collector + "GC", "-Xmx1g"});
    Profile bytes = recording.collapsed({"--event", "live", "--include", "byte[]"});
    for (const char *leak : {"Hoard.leakSmall", "Hoard.leakMiddling", "Hoard.leakLarge"}) {
      EXPECT_WITHIN_PERCENT(bytes.under(leak).total(), 60 * kMegabyte, jdk() == 11 ? 15 : 10)
          << leak;
    }
    EXPECT_EQ(bytes.under("Hoard.twinAtOnce").total() + bytes.under("Hoard.twinAtTheEnd").total(),
              0);
    Json leak(recording.ask("report", {"--event", "live", "--json", "--include", "*.leakSmall"}));
    EXPECT_GE(leak["generations"].number(), 10);
    EXPECT_WITHIN_PERCENT(leak["total_values"]["objects"].number(), 60 * kMegabyte / 128, 10);
    EXPECT_EQ(leak["total_values"]["survived-bytes"].number(), leak["total"].number());
  }
}

TEST_P(Heap, LetsG1FreeHumongousGarbageInYoungCollections) {
  Recording recording = run_program({"Hoard"}, "live,cpu=off",
                                    {"-XX:+UseG1GC", "-Xms256m", "-Xmx256m", "-Xmn8m", "-Xlog:gc"});
  EXPECT_TRUE(recording.jvm.out.contains("Pause Young"));
  EXPECT_FALSE(recording.jvm.out.contains("Concurrent")) << recording.jvm;
  Profile survivors = recording.collapsed({"--event", "live", "--value", "survived-bytes"});
  EXPECT_WITHIN_PERCENT(survivors.under("long[]").total(), 4 * kMegabyte, 1);
  EXPECT_LT(survivors.under("byte[]").total(), 7 * kMegabyte);
}

class HeapOnOneJdk : public Heap {};
INSTANTIATE_TEST_SUITE_P(, HeapOnOneJdk, testing::Values(jdks().back()), jdk_name);

TEST_P(HeapOnOneJdk, CountsExactlyThroughJvmtiAloneAndBesideTheLiveHeap) {
  expect_exact_counts(1000, "alloc=exact,live,walker=asgct,memory=4m",
                      {"-XX:+UseSerialGC", "-Xcheck:jni"});
}

// About 5,000 objects stay, so one standard deviation is 2.5% for each leak.
TEST_P(HeapOnOneJdk, ThinsAFullTableAndStaysUnbiased) {
  Recording recording = run_program({"Hoard", "40"}, "alloc=1k,live,cpu=off,memory=24m");
  EXPECT_GT(recording.counter("live.thinnings"), 0);
  EXPECT_LE(recording.counter("memory.peak_bytes"), 24 * kMegabyte);
  Profile bytes = recording.collapsed({"--event", "live", "--include", "byte[]"});
  for (const char *leak : {"Hoard.leakSmall", "Hoard.leakMiddling", "Hoard.leakLarge"}) {
    EXPECT_WITHIN_PERCENT(bytes.under(leak).total(), 40 * kMegabyte, 15) << leak;
  }
}

TEST_P(HeapOnOneJdk, GoesBackToSamplingOverTheBudget) {
  Recording recording =
      profile({.options = "alloc=exact,budget=0.1%", .program = {"Makers", "200000"}, .jar = kJar});
  EXPECT_TRUE(recording.jvm.err.contains("broke the budget")) << recording.jvm;
  EXPECT_EQ(recording.property("alloc.exact"), "false");
}

TEST_P(Heap, AccountsForWhatItMissesAfterALiveSwitch) {
  Recording recording;
  RunningJvm jvm({.jdk = jdk(),
                  .flags = {agent_flag(recording, "alloc=1g,cpu=off")},
                  .class_path = runfile(kJar),
                  .main_class = "Makers"});
  jvm.obey("make", 1);
  jvm.control("set", {"--alloc", "exact"});
  double made = jvm.obey("make", 100000);
  jvm.control("stop");
  Profile bytes = recording.collapsed({"--event", "alloc", "--thread", "main"});
  double missed = bytes.under("[unknown: not counted]").total();
  EXPECT_NEAR(missed + bytes.under("Makers.byNew").total(), made, 100000) << bytes;
  EXPECT_TRUE(recording.ask("report", {"--event", "alloc", "--json"}).contains("\"exact\": false"));
  EXPECT_TRUE(jvm.is_unharmed());
}

}  // namespace
