// When the folder fails, what is missing is counted exactly, and recording resumes by itself.
#include <signal.h>
#include <sys/stat.h>

#include <filesystem>

#include "tests/faults/fixture.h"
#include "tests/jvm/harness/confine.h"

namespace {

namespace fs = std::filesystem;

class Folder : public FaultTest {
 protected:
  // Writes suffer a fault while a file of its name is in `faults_`.
  void start_on_bad_disk(const std::string &options) {
    start({.options = options,
           .environment = {"LD_PRELOAD=" + runfile("tests/jvm/programs/libbad_disk.so"),
                           "BAD_DISK=" + faults_}});
  }

  // A flush that is certain to come after the step has failed.
  void await_failed_flushes(const std::string &fault) const {
    size_t before = read_file(faults_ + "/" + fault).size();
    EXPECT_TRUE(eventually([&] { return read_file(faults_ + "/" + fault).size() > before + 2; }));
  }

  void expect_counted_loss(double least_ns) const {
    Json cpu = info()["events"]["cpu"];
    EXPECT_GT(info()["lost"]["unwritten"].number(), 0);
    EXPECT_GE(cpu["unwritten"]["ns"].number(), least_ns);
    EXPECT_EQ(cpu["selected"]["ns"].number() + cpu["unwritten"]["ns"].number(),
              cpu["total"]["ns"].number());
    EXPECT_WITHIN_PERCENT(cpu["total"]["ns"].number(), recording_.counter("process.cpu_ns"), 10);
  }

  void expect_recording_to_resume() {
    Step after = step("burn", 150);
    finish();
    expect_sampled(after);
  }

  std::string faults_ = scratch_folder();
};
ON_NEWEST_JDK(Folder);

TEST_P(Folder, ThatIsFullLosesOnlyWhatItCounts) {
  start_on_bad_disk("cpu=1ms");
  Step before = step("burn", 100);
  await_recorded(before);
  write_file(faults_ + "/full", "");
  Step during = step("burn", 200);
  await_failed_flushes("full");
  fs::remove(faults_ + "/full");
  expect_recording_to_resume();
  expect_sampled(before);
  expect_counted_loss(0.9 * during.cpu_ns);
  expect_one_warning("No space left");
}

TEST_P(Folder, ThatStallsUntilTheBuffersFillKeepsTotalsAndCountsTheStacks) {
  start_on_bad_disk("cpu=500us,alloc=off,memory=4m");
  write_file(faults_ + "/stalled", "");
  await_failed_flushes("stalled");
  Step during = step("wander", 1200);
  for (int i = 0; i < 5; i++) step("wander", 150);
  fs::remove(faults_ + "/stalled");
  await_recorded(during);
  expect_recording_to_resume();
  EXPECT_GT(info()["lost"]["buffers_full"].number(), 0);
  EXPECT_LE(info()["memory"]["peak_bytes"].number(), 4 << 20);
}

TEST_P(Folder, ThatIsReadOnlyIsUsedOnceItCanBe) {
  fs::create_directory(recording_.folder);
  fs::permissions(recording_.folder, fs::perms::owner_read | fs::perms::owner_exec);
  jvm_ = std::make_unique<Process>(
      command_for({.options = "cpu=1ms", .before_exec = drop_privileges}));
  step("burn", 100);
  await_warning();
  fs::permissions(recording_.folder, fs::perms::owner_all);
  expect_recording_to_resume();
  expect_counted_loss(1);
  expect_one_warning("Permission denied");
}

TEST_P(Folder, ThatIsDeletedCountsWhatWentWithIt) {
  start({});
  Step before = step("burn", 200);
  await_recorded(before);
  fs::remove_all(recording_.folder);
  await_warning();
  expect_recording_to_resume();
  expect_counted_loss(0.9 * before.cpu_ns);
  expect_one_warning("deleted");
}

TEST_P(Folder, ThatTwoJvmsShareKeepsThemApartWhenOneIsKilled) {
  start({.options = "service=survivor"});
  Process other(command_for({.options = "service=victim"}));
  other.send("burn theirs 200");
  Step ours = step("burn", 300);
  other.await_output("theirs ");
  Step theirs = {"theirs", other.so_far().fact("theirs")};
  await_recorded(theirs);
  other.signal(SIGKILL);
  other.finish();
  expect_recording_to_resume();
  expect_no_warning();
  EXPECT_EQ(Json(recording_.ask("info", {"--json"}))["jvms"].size(), 2);
  for (const auto &[service, own] : {std::pair{"survivor", ours}, {"victim", theirs}}) {
    Profile cpu = recording_.collapsed({"--value", "ns", "--service", service, "--by", "thread"});
    auto share_of = [&](const Step &step) {
      auto is_its = [&](const Stack &stack) { return stack.frames[0].contains(step.thread); };
      return cpu.where(is_its).total();
    };
    EXPECT_WITHIN_PERCENT(share_of(ours) + share_of(theirs), own.cpu_ns, 10) << service << cpu;
  }
}

TEST_P(Folder, IsReadableByTheGroupOnRequestWhateverTheUmask) {
  for (mode_t mask : {0, 077}) {
    start({.options = "share=group", .before_exec = [=] { umask(mask); }});
    finish();
    EXPECT_EQ(fs::status(recording_.folder).permissions() & fs::perms::all, fs::perms(0750));
    ASSERT_FALSE(files_in(recording_.folder).empty());
    for (const std::string &file : files_in(recording_.folder)) {
      EXPECT_EQ(fs::status(file).permissions(), fs::perms(0640));
    }
  }
}

}  // namespace
