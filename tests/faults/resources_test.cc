// The agent leaves scarce things to the application, and carries on when the application has all.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/faults/fixture.h"
#include "tests/jvm/harness/confine.h"

namespace {

// Timers and queued signals count against the user, so a namespace keeps other tests' out of it.
Strings with_pending_signals(int limit) {
  return {"unshare", "--user", "--map-root-user", "prlimit",
          "--sigpending=" + std::to_string(limit)};
}

// As systemd's SystemCallFilter does.
void die_on_perf() {
  sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  sock_fprog filter = {std::size(steps), steps};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) {
    _exit(126);
  }
}

class Resources : public FaultTest {};
ON_END_JDKS(Resources);

TEST_P(Resources, MostDescriptorsStayWithTheApplicationWhichMayTakeTheRest) {
  constexpr int kLimit = 256;
  start({.options = "engine=perf", .before_exec = [] { set_limit(RLIMIT_NOFILE, kLimit); }});
  step("take_threads", kLimit);
  await_recorded(step("burn", 50));
  step("take_files");
  EXPECT_GT(fact("files"), 0.75 * kLimit);
  Step during = step("burn", 150);
  await_recorded(during);
  step("release");
  Step after = step("burn", 150);
  finish();
  expect_sampled(during);
  expect_sampled(after);
}

TEST_P(Resources, TheApplicationCanCreateTimersAndCloseChannelsWithMoreThreadsThanSignals) {
  constexpr int kLimit = 128;
  start({.options = "engine=timer", .wrapper = with_pending_signals(kLimit)});
  step("take_threads", 2 * kLimit);
  step("take_timers", kLimit / 4);
  EXPECT_EQ(fact("timers"), kLimit / 4);
  step("close_channel");
  EXPECT_EQ(fact("woken"), 1);
  Step during = step("burn", 150);
  step("release");
  Step after = step("burn", 150);
  finish();
  EXPECT_GT(info()["lost"]["timers_refused"].number(), 0);
  EXPECT_WITHIN_PERCENT(recording_.cpu_ns(during.thread).total(), during.cpu_ns, 5);
  expect_sampled(after);
}

TEST_P(Resources, SamplingResumesWhenTheApplicationGivesBackEveryTimer) {
  start({.options = "engine=timer", .wrapper = with_pending_signals(128)});
  // The timer of that step comes free as its thread ends, and the next threads take its place.
  step("take_timers", 1000);
  step("take_threads", 4);
  Step during = step("burn", 150);
  step("release_timers");
  Step after = step("burn", 150);
  finish();
  EXPECT_GT(info()["lost"]["timers_refused"].number(), 0);
  EXPECT_WITHIN_PERCENT(recording_.cpu_ns(during.thread).total(), during.cpu_ns, 5);
  expect_sampled(after);
}

// Were its signals to queue up, the kernel would send a fatal SIGIO at the limit.
TEST_P(Resources, AThreadThatBlocksARealTimeSignalDoesNotFillTheQueue) {
  start({.options = "signal=SIGRTMIN+3,cpu=1ms", .wrapper = with_pending_signals(128)});
  step("deaf", 500);
  step("close_channel");
  Step after = step("burn", 150);
  finish();
  EXPECT_GT(recording_.cpu_ns("deaf").total(), 0);
  expect_sampled(after);
}

TEST_P(Resources, TimersTakeOverWhereTryingPerfWouldKill) {
  start({.before_exec = die_on_perf});
  Step work = step("burn", 300);
  finish();
  expect_sampled(work);
  EXPECT_EQ(recording_.property("cpu.engine"), "timer");
  EXPECT_TRUE(recording_.property("note.engine").contains("seccomp"));
}

TEST_P(Resources, TimersTakeOverWithAWarningWherePerfIsAskedForAndForbidden) {
  start({.options = "engine=perf", .before_exec = forbid_perf});
  Step work = step("burn", 150);
  finish();
  expect_sampled(work);
  expect_one_warning("Operation not permitted");
}

}  // namespace
