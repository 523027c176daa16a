// What a benchmark's recording holds, and what it does not.
#include <cmath>
#include <regex>

#include "tests/jmh/jmh.h"

namespace {

class Measured : public JmhTest {};
ON_EVERY_JDK(Measured);

double unmeasured(const Profile &profile) {
  return profile.where([](const Stack &stack) { return stack.has_frame_containing("Known.only"); })
      .total();
}

double calls(const Recording &recording, const std::string &method) {
  return recording.collapsed({"--event", "time", "--value", "calls"})
      .where([&](const Stack &stack) { return stack.frames.back() == "known.Known." + method; })
      .total();
}

// The method's share with its callees, as JMH printed it.
double printed_percent(const Outcome &outcome, const std::string &method) {
  std::smatch match;
  std::regex row("([0-9.]+)%  known.Known." + method + "\n");
  return std::regex_search(outcome.out, match, row) ? std::stod(match[1]) : NAN;
}

TEST_P(Measured, IsTheKnownSplitOfAllForksAndNothingElse) {
  Outcome outcome =
      jmh("split -wf 1 -f 2 -wi 1 -i 2 -r 250ms -prof dunlin.jmh.DunlinProfiler:dir=out;cpu=500us");
  ASSERT_EQ(outcome.status, 0) << outcome;
  Recording recording = only_recording("out");
  Profile cpu = recording.cpu_samples();
  EXPECT_EQ(unmeasured(cpu), 0) << cpu;
  double samples = cpu.under("known.Known.split").total();
  ASSERT_GT(samples, 30) << outcome;
  EXPECT_NEAR(cpu.under("known.Known.heavy").total() / samples, 0.75,
              0.03 + 5 * std::sqrt(0.75 * 0.25 / samples));

  Profile time = recording.cpu_ns();
  for (const std::string method : {"heavy", "light"}) {
    EXPECT_NEAR(printed_percent(outcome, method),
                100 * time.under("known.Known." + method).total() / time.total(), 0.1)
        << outcome;
  }
  EXPECT_FALSE(outcome.out.contains("ThreadPoolExecutor")) << outcome;
  EXPECT_TRUE(outcome.out.contains("Recording of 4 measured iterations: " + recording.folder));
  EXPECT_TRUE(outcome.out.contains("'" + installed() + "/bin/dunlin' view ")) << outcome;
  EXPECT_EQ(outcome.out.find("Hot methods"), outcome.out.rfind("Hot methods"));
  EXPECT_EQ(recording.collapsed({"--label", "fork:1"}).total() +
                recording.collapsed({"--label", "fork:2"}).total(),
            cpu.total());
}

TEST_P(Measured, LeavesOutSetUpWithNoWarmUpAndSeveralThreads) {
  Outcome outcome = jmh("split -t 3 -r 300ms -prof dunlin:cpu=500us");
  ASSERT_EQ(outcome.status, 0) << outcome;
  Recording recording = only_recording();
  EXPECT_EQ(unmeasured(recording.cpu_samples()), 0) << recording.cpu_samples();
  for (const std::string worker : {"1", "2", "3"}) {
    EXPECT_GT(recording.cpu_samples("*-jmh-worker-" + worker).under("known.Known.split").total(),
              0);
  }
}

TEST_P(Measured, CountsTheCallsOfSingleShotsExactly) {
  Outcome outcome = jmh("split -bm ss -wi 2 -i 3 -bs 50 -t 2 -prof",
                        {"dunlin:cpu=off;time=Known.heavy(J)J,Known.only*;time=!*IterationSetUp"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  Recording recording = only_recording();
  EXPECT_EQ(calls(recording, "heavy"), 3 * 50 * 2);
  EXPECT_EQ(unmeasured(recording.collapsed({"--event", "time", "--value", "calls"})), 0);
  EXPECT_TRUE(outcome.out.contains("Timed calls of known.Known.split")) << outcome;
}

TEST_P(Measured, LeavesOutTheTrialsSetUpOfASingleShot) {
  Outcome outcome = jmh("split -bm ss -bs 2000 -prof dunlin:cpu=500us");
  ASSERT_EQ(outcome.status, 0) << outcome;
  Profile cpu = only_recording().cpu_samples();
  EXPECT_GT(cpu.under("known.Known.heavy").total(), 0);
  EXPECT_EQ(unmeasured(cpu), cpu.under("known.Known.onlyInIterationSetUp").total()) << cpu;
}

TEST_P(Measured, IsEachBenchmarksOwnWithoutForks) {
  Outcome outcome = jmh("split|allocate -f 0 -wi 1 -wm BULK_INDI -prof dunlin:cpu=500us;counters");
  ASSERT_EQ(outcome.status, 0) << outcome;
  ASSERT_EQ(folders(),
            (Strings{"known.Known.allocate-Throughput", "known.Known.split-Throughput"}));
  Profile cpu = Recording{.folder = folder_ + "/dunlin-jmh/" + folders()[1]}.cpu_samples();
  EXPECT_GT(cpu.under("known.Known.heavy").total(), 0);
  EXPECT_EQ(unmeasured(cpu) + cpu.under("known.Known.allocate").total(), 0) << cpu;
  EXPECT_GT(printed_percent(outcome, "heavy"), 0) << outcome;
}

TEST_P(Measured, EndsBeforeTheIterationThatThrows) {
  Outcome outcome = jmh("fails -i 3 -prof dunlin:cpu=500us");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(outcome.out.contains("as planned")) << outcome;
  EXPECT_TRUE(outcome.out.contains("Recording of 1 measured iteration:")) << outcome;
  EXPECT_EQ(unmeasured(only_recording().cpu_samples()), 0);

  Outcome stopped = jmh("fails -i 3 -foe true -prof dunlin:dir=stopped");
  EXPECT_EQ(stopped.status, 1) << stopped;
  EXPECT_EQ(folders("stopped"), Strings{});
}

TEST_P(Measured, SaysSoWhenAnotherExecutorHidesTheSetUp) {
  Outcome outcome = jmh("split -wi 1 -jvmArgsAppend -Djmh.executor=FJP -prof dunlin:cpu=500us");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(outcome.out.contains("Set-up and tear-down are included")) << outcome;
  Profile cpu = only_recording().cpu_samples("ForkJoinPool*");
  EXPECT_GT(cpu.under("known.Known.heavy").total(), 0);
  EXPECT_EQ(cpu.under("known.Known.onlyInWarmUp").total(), 0);
}

TEST_P(Measured, ComesFromAnAgentThatTheForkAlreadyHas) {
  Outcome outcome = jmh("split -prof dunlin:cpu=500us -jvmArgsAppend",
                        {"-agentpath:" + agent_path() + "=out=theirs"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_GT(printed_percent(outcome, "heavy"), 0) << outcome;
}

class Allocating : public JmhTest {};
ON_JDKS_FROM(11, Allocating);

TEST_P(Allocating, ShowsTheSitesOfMeasuredIterations) {
  Outcome outcome = jmh("allocate -prof dunlin");
  ASSERT_EQ(outcome.status, 0) << outcome;
  Profile bytes = only_recording().allocated_bytes();
  EXPECT_GT(bytes.under("known.Known.allocate").under("long[]").total(), 0);
  EXPECT_EQ(unmeasured(bytes), 0) << bytes;
  EXPECT_TRUE(outcome.out.contains("long[]")) << outcome;
}

}  // namespace
