// The caps on memory, disk and age hold.
#include <unistd.h>

#include <filesystem>

#include "tests/jvm/harness/jvm.h"

namespace {

const Strings kSteadyJvm = {"-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC",
                            "-XX:TieredStopAtLevel=1"};

size_t bytes_in(const std::string &folder) {
  size_t bytes = 0;
  for (const std::string &file : files_in(folder)) bytes += read_file(file).size();
  return bytes;
}

bool mentions_thread(const Recording &recording, const std::string &thread) {
  return run({dunlin_path(), "export", recording.folder, "--format", "collapsed", "--by", "thread"})
      .out.contains(thread);
}

class Limits : public JdkTest {};
ON_EVERY_JDK(Limits);

TEST_P(Limits, MemoryHoldsWithRightTotalsWhenNoStackRepeats) {
  constexpr double kCap = 8 << 20;
  Launch launch = {.options = "engine=perf,cpu=200us,alloc=16k,memory=8m",
                   .flags = kSteadyJvm,
                   .program = {"Steps", "wander worker " + std::to_string(sized(2000, 30000))}};
  Recording recording = profile(launch);
  EXPECT_LE(recording.counter("memory.peak_bytes"), kCap);
  // Grouped by the last frame, so that the export stays small.
  Strings totals = {"--thread", "worker", "--frames", "1", "--event", "cpu", "--value", "ns"};
  EXPECT_WITHIN_PERCENT(recording.collapsed(totals).total(), recording.jvm.fact("worker"), 5);
  if (jdk() > 8) {
    EXPECT_WITHIN_PERCENT(
        recording.collapsed({"--thread", "worker", "--frames", "1", "--event", "alloc"}).total(),
        recording.jvm.fact("wandered.bytes"), jdk() >= 25 ? 3 : 20);
  }

  // The kernel's count, in case the agent's own leaves something out.
  launch.agent = "";
  launch.program = {"Steps", "wander worker 200"};
  double added = recording.jvm.fact("resident") - profile(launch).jvm.fact("resident");
  EXPECT_LE(added, kCap + (2 << 20));
}

// A method id for each method would be 800 bytes a class.
TEST_P(Limits, MemoryLevelsOffUnderClassChurn) {
  long classes = sized(12000, 200000);
  Recording recording = profile({.options = "cpu=1ms",
                                 .flags = {"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"},
                                 .program = {"ClassChurn", "define", std::to_string(classes)}});
  EXPECT_GE(recording.jvm.fact("unloaded"), 0.9 * classes);
  EXPECT_LT(recording.jvm.fact("malloc.growth"), sized(2, 16) << 20);
  EXPECT_LT(recording.counter("memory.peak_bytes"), 32 << 20);
}

TEST_P(Limits, DiskHoldsByPruningOnlyTheOldestOfItsOwn) {
  constexpr size_t kCap = 256 << 10;
  Recording recording;
  Launch launch = {.options = "engine=perf,cpu=500us,alloc=off,disk=256k",
                   .program = {"Steps", "burn earliest 20"}};
  ASSERT_EQ(run(command(launch, recording)).status, 0);
  ASSERT_TRUE(mentions_thread(recording, "earliest"));
  std::string extension = std::filesystem::path(files_in(recording.folder).at(0)).extension();
  Strings foreign = {recording.folder + "/notes.txt", recording.folder + "/mine" + extension};
  for (const std::string &file : foreign) write_file(file, "keep");

  launch.program = {"Steps"};
  Process jvm(command(launch, recording));
  for (int step = 0; step < 60 && mentions_thread(recording, "earliest"); step++) {
    take_step(jvm, "wander", "filler" + std::to_string(step), 300);
    EXPECT_LE(bytes_in(recording.folder), kCap + 8);
  }
  double latest = take_step(jvm, "burn", "latest", 100);
  EXPECT_EQ(jvm.finish().status, 0);
  EXPECT_FALSE(mentions_thread(recording, "earliest"));
  EXPECT_LE(bytes_in(recording.folder), kCap + 8);
  EXPECT_WITHIN_PERCENT(recording.cpu_ns("latest").total(), latest, 5);
  for (const std::string &file : foreign) EXPECT_EQ(read_file(file), "keep") << file;
}

TEST_P(Limits, OldDataGoesAndRunningTotalsStay) {
  Recording recording;
  Process jvm(command({.options = "keep=2s", .program = {"Steps"}}, recording));
  double early = take_step(jvm, "burn", "early", 300);
  auto is_there = [&] {
    usleep(100'000);
    return mentions_thread(recording, "early");
  };
  EXPECT_TRUE(eventually(is_there));
  EXPECT_TRUE(eventually([&] { return !is_there(); }));
  double late = take_step(jvm, "burn", "late", 50);
  EXPECT_EQ(jvm.finish().status, 0);
  EXPECT_FALSE(is_there());
  EXPECT_GT(recording.cpu_ns("late").total(), 0);
  EXPECT_GE(recording.counter("process.cpu_ns"), early + late);
}

}  // namespace
