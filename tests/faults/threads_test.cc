// Very many threads, and threads that lead unusual lives.
#include "tests/faults/fixture.h"

namespace {

class Crowd : public FaultTest {};
ON_NEWEST_JDK(Crowd);

TEST_P(Crowd, OfTenThousandFitsTheDefaultCap) {
  start({.flags = {"-Xss256k"}});
  step("take_threads", 10'000);
  Step latecomer = step("burn", 200);
  finish();
  expect_sampled(latecomer);
  expect_no_warning();
  EXPECT_GT(recording_.counter("threads.seen"), 10'000);
  EXPECT_EQ(info()["lost"]["threads_full"].number(), 0);
  EXPECT_LE(info()["memory"]["peak_bytes"].number(), 64 << 20);
}

TEST_P(Crowd, ThatOutgrowsTheCapIsCountedAndSamplingResumesOnceItHasGone) {
  start({.options = "memory=4m", .flags = {"-Xss256k"}});
  Step first = step("take_threads", 2000);
  step("release");
  await_recorded(first);
  EXPECT_TRUE(eventually([&] {
    step("burn", 100);
    return run({dunlin_path(), "report", recording_.folder, "--thread", "burn.*"})
        .out.contains("Work.");
  }));
  Step after = step("burn", 150);
  finish();
  expect_sampled(after);
  EXPECT_GT(info()["lost"]["threads_full"].number(), 0);
  EXPECT_LE(info()["memory"]["peak_bytes"].number(), 4 << 20);
  EXPECT_WITHIN_PERCENT(info()["events"]["cpu"]["total"]["ns"].number(),
                        recording_.counter("process.cpu_ns"), 10);
}

class Threads : public FaultTest {};
ON_END_JDKS(Threads);

// Programs wait for this count to fall to one.
TEST_P(Threads, OfTheMainGroupDoNotIncludeTheAgents) {
  start({.agent = ""});
  finish();
  double unprofiled = fact("active");
  start({});
  await_recorded(step("burn", 50));
  finish();
  EXPECT_EQ(fact("active"), unprofiled);
}

// The number of threads stays the same, which must not hide that one is new.
TEST_P(Threads, ThatAreNativeAndReplaceOneAnotherAreMostlySampled) {
  constexpr int kThreads = 4;
  start({.flags = {"-Xint"}});  // or compiler threads would come and go too
  step("relay", kThreads);
  finish();
  Profile cpu = recording_.cpu_ns();
  EXPECT_GT(cpu.under("trouble_spin").total(), 0.65 * kThreads * 400e6) << cpu;
}

TEST_P(Threads, ThatDetachKeepTheirWholeName) {
  start({});
  step("detach", 400);
  finish();
  EXPECT_WITHIN_PERCENT(recording_.cpu_ns("a-name-longer-than-the-kernel-keeps").total(), 400e6, 5)
      << recording_.collapsed({"--by", "thread", "--frames", "1"});
}

// Here a walk takes longer than the interval.
TEST_P(Threads, UnderTwoThousandFramesStillGetOnAndInfoOwnsUpToTheCost) {
  start({.options = "engine=perf,cpu=100us,alloc=off",
         .flags = {"-Xcheck:jni"},
         .program = {"Depths", "2000"}});
  finish();
  double clock = fact("depth.2000");
  EXPECT_WITHIN_PERCENT(recording_.cpu_ns("depth.2000").total(), clock, 5);
  EXPECT_GT(info()["cost"]["handler_ns"].number(), 0.05 * clock);
  EXPECT_GT(info()["cost"]["percent"].number(), 2);
}

}  // namespace
