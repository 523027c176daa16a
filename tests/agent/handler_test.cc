// The signal handler, where it takes no stack.
#include <gtest/gtest.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" {
#include "agent/cpu/handler.h"
#include "agent/os/clock.h"
#include "agent/threads/gate.h"
#include "agent/threads/registry.h"
}

namespace {

constexpr int64_t kPeriod = 200 * MICROSECOND;

void ignore(thread *) {}

sigset_t only_ours() {
  sigset_t ours;
  sigemptyset(&ours);
  sigaddset(&ours, SIGPROF);
  return ours;
}

void burn(int64_t ns) {
  int64_t end = clock_read(CLOCK_THREAD_CPUTIME_ID) + ns;
  while (clock_read(CLOCK_THREAD_CPUTIME_ID) < end) {
    for (int64_t soon = clock_now() + kPeriod; clock_now() < soon;) continue;
  }
}

// Uses CPU until the blocked signal comes. All zero when it does not.
siginfo_t next_signal() {
  const sigset_t ours = only_ours();
  const timespec at_once = {};
  siginfo_t info = {};
  for (int tries = 0; tries < 1000 && sigtimedwait(&ours, &info, &at_once) < 0; tries++) {
    burn(MILLISECOND);
  }
  return info;
}

TEST(Handler, KeepsPerfFiringWhenItsFirstSignalMergedWithTheTimersLast) {
  const thread_hooks hooks = {ignore, ignore};
  const source_setting setting = {};
  const sigset_t ours = only_ours();
  ASSERT_TRUE(registry_start(32 * sizeof(thread), &hooks));
  thread *self = registry_self();
  ASSERT_TRUE(gate_close(clock_now() + SECOND));
  handler_start(&setting, SIGPROF);
  ASSERT_TRUE(handler_install());
  trigger_start();
  trigger_use_signal(SIGPROF);
  ASSERT_EQ(trigger_enable_perf(), 0);
  pthread_sigmask(SIG_BLOCK, &ours, nullptr);

  ASSERT_TRUE(trigger_open(self, TRIGGER_TIMER, kPeriod, kPeriod));
  siginfo_t from_timer = next_signal();
  ASSERT_EQ(trigger_that_sent(&from_timer, self), TRIGGER_TIMER);
  trigger_close(self);
  // Queued again by hand, since newer kernels drop the signal of a timer that was deleted.
  ASSERT_EQ(syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), SIGPROF, &from_timer), 0);
  ASSERT_TRUE(trigger_open(self, TRIGGER_PERF, kPeriod, kPeriod));
  burn(20 * MILLISECOND);
  pthread_sigmask(SIG_UNBLOCK, &ours, nullptr);
  pthread_sigmask(SIG_BLOCK, &ours, nullptr);

  siginfo_t next = next_signal();
  EXPECT_EQ(trigger_that_sent(&next, self), TRIGGER_PERF);
  trigger_close(self);
}

volatile sig_atomic_t visits;

bool count_visit(thread *, const ucontext_t *) {
  visits = visits + 1;
  return false;
}

// Gives the visits in a thread and in its forked child together.
int visits_around_fork() {
  const thread_hooks hooks = {ignore, ignore};
  const source_setting setting = {};
  const sigset_t ours = only_ours();
  handler_start(&setting, SIGPROF);
  if (!registry_start(32 * sizeof(thread), &hooks) || !registry_self() || !handler_install()) {
    return -1;
  }
  gate_open();
  handler_share(count_visit);
  pthread_sigmask(SIG_UNBLOCK, &ours, nullptr);
  raise(SIGPROF);
  pid_t child = fork();
  if (child == 0) {
    raise(SIGPROF);
    _exit(visits);
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

TEST(Handler, NeverTakesAForkedChildForItsParentsThread) {
  EXPECT_EXIT(_exit(visits_around_fork()), testing::ExitedWithCode(1), "");
}

}  // namespace
