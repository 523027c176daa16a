// The recording is private, readable at any moment, and no disk fault reaches the application.
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "tests/jvm/harness/confine.h"
#include "tests/jvm/harness/jvm.h"

namespace {

namespace fs = std::filesystem;

mode_t mode_of(const std::string &path) {
  return static_cast<mode_t>(fs::status(path).permissions());
}

// Waits for the recording of a running JVM to hold most of what a thread used.
bool gets_recorded(const Recording &recording, const std::string &thread, double nanos) {
  return eventually([&] {
    usleep(100'000);
    Outcome exported = run({dunlin_path(), "export", recording.folder, "--format", "collapsed",
                            "--value", "ns", "--thread", thread});
    return Profile::parse(exported.out).total() >= 0.95 * nanos;
  });
}

class OnDisk : public JdkTest {
 protected:
  Command on_bad_disk(const Recording &recording) const {
    return command({.options = "cpu=1ms",
                    .program = {"Steps"},
                    .environment = {"LD_PRELOAD=" + runfile("tests/jvm/programs/libbad_disk.so"),
                                    "BAD_DISK=" + faults_}},
                   recording);
  }

  void begin_fault(const std::string &fault) const {
    write_file(faults_ + "/" + fault, "");
  }

  bool fault_strikes(const std::string &fault, size_t times) const {
    return eventually([&] { return read_file(faults_ + "/" + fault).size() >= times; });
  }

  void end_fault(const std::string &fault) const {
    fs::remove(faults_ + "/" + fault);
  }

  std::string faults_ = scratch_folder();
};
ON_EVERY_JDK(OnDisk);

TEST_P(OnDisk, IsPrivateWhateverTheUmask) {
  Recording recording = profile({.program = {"Steps"}, .before_exec = [] { umask(0); }});
  EXPECT_EQ(mode_of(recording.folder), 0700U);
  ASSERT_FALSE(files_in(recording.folder).empty());
  for (const std::string &file : files_in(recording.folder)) EXPECT_EQ(mode_of(file), 0600U);
}

// A thread cannot use more CPU time than the time that passes, so its clock bounds the loss.
TEST_P(OnDisk, LosesAboutASecondAtMostWhenTheJvmIsKilled) {
  std::mt19937 random(jdk());
  for (int round = 0; round < sized(1, 50); round++) {
    double moment = std::uniform_real_distribution(1.6e9, 2.6e9)(random);
    Recording recording;
    Process jvm(command({.program = {"Steps", "narrate worker 60000"}}, recording));
    jvm.await_output("progress ");
    ASSERT_TRUE(eventually([&] { return jvm.so_far().fact("progress") >= moment; }));
    jvm.signal(SIGKILL);
    Outcome outcome = jvm.finish();
    EXPECT_EQ(outcome.status, 128 + SIGKILL);
    EXPECT_GE(recording.cpu_ns("worker").total(), outcome.fact("progress") - 1.25e9);
    EXPECT_EQ(recording.property("service"), "Steps");
  }
}

TEST_P(OnDisk, YieldsWhatIsIntactOfATornSegmentAndSaysSo) {
  Recording recording;
  Process jvm(command({.program = {"Steps"}}, recording));
  double before = take_step(jvm, "burn", "before", 100);
  ASSERT_TRUE(gets_recorded(recording, "before", before));
  take_step(jvm, "burn", "after", 100);
  jvm.finish();
  std::string segment = files_in(recording.folder).back();
  std::string bytes = read_file(segment);
  bytes[bytes.size() - 10] ^= 1;
  write_file(segment, bytes);

  EXPECT_WITHIN_PERCENT(recording.cpu_ns("before").total(), before, 5);
  Outcome report = run({dunlin_path(), "report", recording.folder});
  EXPECT_TRUE((report.out + report.err).contains(fs::path(segment).filename().string())) << report;
}

TEST_P(OnDisk, AnUnwritableFolderGivesOneWarning) {
  Recording recording;
  fs::create_directory(recording.folder);
  fs::permissions(recording.folder, fs::perms::owner_read | fs::perms::owner_exec);
  Process jvm(command({.program = {"Steps"}, .before_exec = drop_privileges}, recording));
  take_step(jvm, "burn", "first", 50);
  EXPECT_TRUE(eventually([&] { return !warnings(jvm.so_far()).empty(); }));
  take_step(jvm, "burn", "second", 50);
  Outcome outcome = jvm.finish();
  EXPECT_EQ(outcome.status, 0) << outcome;
  ASSERT_EQ(warnings(outcome).size(), 1U) << outcome;
  EXPECT_TRUE(warnings(outcome)[0].contains(recording.folder)) << outcome;
  EXPECT_TRUE(warnings(outcome)[0].contains("Permission denied")) << outcome;
}

TEST_P(OnDisk, AFullDiskGivesOneWarningCountsTheLossAndResumes) {
  Recording recording;
  Process jvm(on_bad_disk(recording));
  begin_fault("full");
  double during = take_step(jvm, "burn", "during", 300);
  ASSERT_TRUE(fault_strikes("full", read_file(faults_ + "/full").size() + 2));
  end_fault("full");
  double after = take_step(jvm, "burn", "after", 100);
  Outcome outcome = jvm.finish();
  EXPECT_EQ(outcome.status, 0) << outcome;
  ASSERT_EQ(warnings(outcome).size(), 1U) << outcome;
  EXPECT_TRUE(warnings(outcome)[0].contains("No space left")) << outcome;
  EXPECT_WITHIN_PERCENT(recording.cpu_ns("after").total(), after, 5);
  double missing =
      during - recording.collapsed({"--value", "ns", "--by", "thread"})
                   .where([](const Stack &stack) { return stack.frames[0].contains("during"); })
                   .total();
  if (missing > 0.05 * during) {
    EXPECT_GT(recording.counter("lost.unwritten"), 0);
  }
}

TEST_P(OnDisk, ShortWritesAndStallsLoseNothing) {
  Recording recording;
  begin_fault("short");
  Process jvm(on_bad_disk(recording));
  double first = take_step(jvm, "burn", "first", 100);
  begin_fault("stalled");
  ASSERT_TRUE(fault_strikes("stalled", 1));
  double second = take_step(jvm, "burn", "second", 300);
  end_fault("stalled");
  Outcome outcome = jvm.finish();
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(fault_strikes("short", 1));
  EXPECT_WITHIN_PERCENT(recording.cpu_ns("first").total(), first, 5);
  EXPECT_WITHIN_PERCENT(recording.cpu_ns("second").total(), second, 5);
}

TEST_P(OnDisk, AStalledDiskDoesNotKeepTheJvmFromExiting) {
  begin_fault("stalled");
  Process jvm(on_bad_disk(Recording()));
  take_step(jvm, "burn", "worker", 50);
  ASSERT_TRUE(fault_strikes("stalled", 1));
  Outcome outcome = jvm.finish();
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST_P(OnDisk, AFileSizeLimitDoesNotKillTheJvm) {
  Recording recording = profile({.options = "engine=perf,cpu=500us",
                                 .program = {"Steps", "wander worker 500"},
                                 .before_exec = [] { set_limit(RLIMIT_FSIZE, 2048); }});
  EXPECT_EQ(warnings(recording.jvm).size(), 1U) << recording.jvm;
}

TEST_P(OnDisk, ADeletedFolderComesBack) {
  Recording recording;
  Process jvm(command({.program = {"Steps"}}, recording));
  ASSERT_TRUE(eventually([&] { return !files_in(recording.folder).empty(); }));
  fs::remove_all(recording.folder);
  ASSERT_TRUE(eventually([&] { return !files_in(recording.folder).empty(); }));
  double after = take_step(jvm, "burn", "after", 100);
  Outcome outcome = jvm.finish();
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_LE(warnings(outcome).size(), 1U) << outcome;
  EXPECT_WITHIN_PERCENT(recording.cpu_ns("after").total(), after, 5);
}

}  // namespace
