// Things that happen to a whole JVM.
#include <signal.h>
#include <unistd.h>

#include <ctime>

#include "tests/faults/fixture.h"

namespace {

constexpr int kHour = 3600;

std::string instant(time_t time) {
  char text[32];
  tm parts;
  strftime(text, sizeof text, "%FT%TZ", gmtime_r(&time, &parts));
  return text;
}

class Clock : public FaultTest {
 protected:
  void expect_step_to_be_followed(int seconds) {
    start({.environment = {"LD_PRELOAD=" + runfile("tests/faults/programs/libstepped_clock.so")}});
    Step before = step("burn", 150);
    await_recorded(before);
    step("step_clock", seconds);
    Step during = step("burn", 150);
    await_recorded(during);
    Step after = step("burn", 150);
    finish();
    expect_no_warning();
    for (const Step &each : {before, during, after}) expect_sampled(each);
    expect_dated(before, time(nullptr));
    expect_dated(after, time(nullptr) + seconds);
  }

  void expect_dated(const Step &step, time_t time) const {
    Profile then =
        recording_.collapsed({"--value", "ns", "--thread", step.thread, "--from",
                              instant(time - kHour / 4), "--to", instant(time + kHour / 4)});
    EXPECT_WITHIN_PERCENT(then.total(), step.cpu_ns, 5) << step.thread;
  }
};
ON_NEWEST_JDK(Clock);

TEST_P(Clock, ThatStepsForwardIsFollowed) {
  expect_step_to_be_followed(kHour);
}

TEST_P(Clock, ThatStepsBackIsFollowed) {
  expect_step_to_be_followed(-kHour);
}

class Upsets : public FaultTest {};
ON_END_JDKS(Upsets);

TEST_P(Upsets, TimeSpentStoppedIsNeitherCpuTimeNorTheAgentsCost) {
  constexpr int kStops = 10;
  constexpr int kMicrosecondsEach = 120'000;
  start({.options = "cpu=1ms"});
  jvm_->send("announce worker 400");
  jvm_->await_output("announced");
  for (int i = 0; i < kStops; i++) {
    jvm_->signal(SIGSTOP);
    usleep(kMicrosecondsEach);
    jvm_->signal(SIGCONT);
    usleep(10'000);
  }
  jvm_->await_output("worker ");
  finish();
  expect_sampled({"worker", fact("worker")});
  expect_no_warning();
  EXPECT_LT(info()["cost"]["handler_ns"].number(), kMicrosecondsEach * 1e3);
}

TEST_P(Upsets, RecordingGoesOnWhileTheHeapIsFull) {
  start({.options = "alloc=512k", .flags = {"-Xmx16m", "-XX:+UseSerialGC"}});
  Step during = step("exhaust_heap", 8000);
  Step after = step("allocate", 200);
  finish();
  expect_sampled(during);
  expect_sampled(after);
  expect_no_warning();
  if (jdk() > 8) {
    EXPECT_GT(recording_.allocated_bytes().under("Hoard.exhaustHeap").total(), 4 << 20);
    EXPECT_WITHIN_PERCENT(recording_.allocated_bytes().under("Trials.allocate").total(),
                          fact("bytes"), 25);
  }
}

TEST_P(Upsets, ExitingOnOutOfMemoryKeepsItsStatusAndTheRecording) {
  start({.flags = {"-Xmx16m", "-XX:+ExitOnOutOfMemoryError"}});
  Step before = step("burn", 150);
  await_recorded(before);
  jvm_->send("exhaust_heap last 0");
  Outcome outcome = jvm_->finish();
  EXPECT_EQ(outcome.status, 3) << outcome;
  expect_sampled(before);
}

TEST_P(Upsets, ABadValueAfterOnerrorContinueStopsOnlyTheAgent) {
  start({.options = "onerror=continue,signal=SIGKILL"});
  step("burn", 10);
  finish();
  expect_one_warning("SIGKILL");
  EXPECT_TRUE(files_in(recording_.folder).empty());
}

}  // namespace
