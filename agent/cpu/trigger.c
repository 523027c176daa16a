#include "agent/cpu/trigger.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/os/clock.h"

enum { MOST_EVENTS = 1024, SHARE_OF_DESCRIPTORS = 8, SHARE_OF_SIGNALS = 4 };
static const int64_t SOONEST = 10 * MICROSECOND;

static atomic_int trigger_signal;
static atomic_long timers, most_timers;
static const char TIMER_TAG;

// Written before `perf_enabled` is first set.
static struct {
  bool works;
  bool sees_kernel;  // without privilege, an event does not fire while its thread is in the kernel
  int most_events;
  int lowest_descriptor, highest_descriptor;
} perf;
static atomic_bool perf_enabled;
static atomic_int perf_events;

// In a thread's record, a trigger is its kind above its descriptor or timer id.
static uint64_t pack(enum trigger_kind kind, int handle) {
  return (uint64_t)kind << 32 | (uint32_t)handle;
}

static enum trigger_kind kind_in(uint64_t trigger) {
  return (enum trigger_kind)(trigger >> 32);
}

static uint64_t trigger_of(struct thread *thread) {
  return atomic_load_explicit(&thread->cpu.trigger, memory_order_relaxed);
}

static bool is_perf_enabled(void) {
  // Acquire: pairs with the release in trigger_enable_perf.
  return atomic_load_explicit(&perf_enabled, memory_order_acquire);
}

void trigger_use_signal(int signal) {
  atomic_store_explicit(&trigger_signal, signal, memory_order_relaxed);
}

void trigger_start(void) {
  // Each timer holds one of the user's queued signals, which the JVM needs too.
  struct rlimit limit = {0};
  getrlimit(RLIMIT_SIGPENDING, &limit);
  long most = limit.rlim_cur < INT32_MAX ? (long)limit.rlim_cur : INT32_MAX;
  atomic_store_explicit(&most_timers, most / SHARE_OF_SIGNALS, memory_order_relaxed);
}

void trigger_disable_perf(void) {
  atomic_store_explicit(&perf_enabled, false, memory_order_relaxed);
}

static int open_event(uint32_t tid, int64_t period, bool with_kernel) {
  struct perf_event_attr event = {
      .type = PERF_TYPE_SOFTWARE,
      .size = sizeof event,
      .config = PERF_COUNT_SW_CPU_CLOCK,
      .sample_period = (uint64_t)period,
      .disabled = 1,
      .exclude_kernel = !with_kernel,
      .wakeup_events = 1,
  };
  return (int)syscall(SYS_perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

// Leaves most descriptors to the application, and where there are plenty, all that select() can
// use.
static void plan_descriptors(int any_descriptor) {
  struct rlimit limit = {0};
  getrlimit(RLIMIT_NOFILE, &limit);
  int most = limit.rlim_cur < INT32_MAX ? (int)limit.rlim_cur : INT32_MAX;
  int share = most / SHARE_OF_DESCRIPTORS;
  perf.most_events = share < MOST_EVENTS ? share : MOST_EVENTS;
  perf.lowest_descriptor = most >= 4 * FD_SETSIZE ? FD_SETSIZE : 0;
  perf.highest_descriptor = most - most / 4;
  // Growing the descriptor table blocks for milliseconds; better here than in a starting thread.
  int highest =
      fcntl(any_descriptor, F_DUPFD_CLOEXEC, perf.lowest_descriptor + perf.most_events - 1);
  if (highest >= 0) close(highest);
}

static int probe_perf(void) {
  int probe = open_event(0, SECOND, true);
  perf.sees_kernel = probe >= 0;
  if (probe < 0) probe = open_event(0, SECOND, false);
  if (probe < 0) return errno;
  plan_descriptors(probe);
  close(probe);
  perf.works = true;
  return 0;
}

int trigger_enable_perf(void) {
  int error = perf.works ? 0 : probe_perf();
  if (error) return error;
  // Release: pairs with the acquire in is_perf_enabled.
  atomic_store_explicit(&perf_enabled, true, memory_order_release);
  return 0;
}

static int out_of_the_way(int descriptor) {
  if (descriptor < 0 || descriptor >= perf.lowest_descriptor) return descriptor;
  int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, perf.lowest_descriptor);
  close(descriptor);
  return moved;
}

static uint64_t open_perf(uint32_t tid, int64_t first) {
  if (!is_perf_enabled()) return 0;
  bool has_room =
      atomic_fetch_add_explicit(&perf_events, 1, memory_order_relaxed) < perf.most_events;
  int event = has_room ? out_of_the_way(open_event(tid, first, perf.sees_kernel)) : -1;
  struct f_owner_ex owner = {F_OWNER_TID, (pid_t)tid};
  if (event >= 0 && event < perf.highest_descriptor && fcntl(event, F_SETOWN_EX, &owner) == 0 &&
      fcntl(event, F_SETSIG, trigger_signal) == 0 && fcntl(event, F_SETFL, O_ASYNC) == 0) {
    return pack(TRIGGER_PERF, event);
  }
  if (event >= 0) close(event);
  atomic_fetch_sub_explicit(&perf_events, 1, memory_order_relaxed);
  return 0;
}

static uint64_t open_timer(uint32_t tid, int64_t first, int64_t period) {
  struct sigevent event = {
      .sigev_value.sival_ptr = (void *)&TIMER_TAG,
      .sigev_signo = trigger_signal,
      .sigev_notify = SIGEV_THREAD_ID,
      ._sigev_un._tid = (pid_t)tid,
  };
  int timer;
  if (atomic_fetch_add_explicit(&timers, 1, memory_order_relaxed) >= most_timers ||
      syscall(SYS_timer_create, clock_of_thread(tid), &event, &timer) != 0) {
    atomic_fetch_sub_explicit(&timers, 1, memory_order_relaxed);
    return 0;
  }
  struct itimerspec times = {clock_timespec(period), clock_timespec(first)};
  syscall(SYS_timer_settime, timer, 0, &times, NULL);
  return pack(TRIGGER_TIMER, timer);
}

static void replace(struct thread *thread, uint64_t trigger) {
  uint64_t old = atomic_exchange_explicit(&thread->cpu.trigger, trigger, memory_order_relaxed);
  if (kind_in(old) == TRIGGER_TIMER) {
    syscall(SYS_timer_delete, (int)old);
    atomic_fetch_sub_explicit(&timers, 1, memory_order_relaxed);
  }
  if (kind_in(old) == TRIGGER_PERF) {
    // A child between fork and exec would keep the event alive.
    ioctl((int)old, PERF_EVENT_IOC_DISABLE, 0);
    close((int)old);
    atomic_fetch_sub_explicit(&perf_events, 1, memory_order_relaxed);
  }
}

bool trigger_open(struct thread *thread, enum trigger_kind kind, int64_t first, int64_t period) {
  uint32_t tid = thread_tid(thread);
  first = first > SOONEST ? first : SOONEST;
  uint64_t trigger = kind == TRIGGER_PERF ? open_perf(tid, first) : open_timer(tid, first, period);
  if (!trigger) return false;
  atomic_store_explicit(&thread->cpu.period, period, memory_order_relaxed);
  replace(thread, trigger);
  // Only now, so that the handler knows the descriptor. Once only, since `first` may be very short.
  if (kind == TRIGGER_PERF) ioctl((int)trigger, PERF_EVENT_IOC_REFRESH, 1);
  return true;
}

void trigger_close(struct thread *thread) {
  replace(thread, 0);
}

void trigger_close_in_child(struct thread *thread) {
  uint64_t trigger = atomic_exchange_explicit(&thread->cpu.trigger, 0, memory_order_relaxed);
  if (kind_in(trigger) == TRIGGER_PERF) close((int)trigger);
}

enum trigger_kind trigger_kind_of(struct thread *thread) {
  return kind_in(trigger_of(thread));
}

enum trigger_kind trigger_that_sent(const siginfo_t *info, struct thread *thread) {
  if (info->si_code == SI_TIMER) {
    return info->si_value.sival_ptr == &TIMER_TAG ? TRIGGER_TIMER : TRIGGER_NONE;
  }
  bool from_descriptor = info->si_code == POLL_IN || info->si_code == POLL_HUP;
  bool ours = from_descriptor && thread && trigger_of(thread) == pack(TRIGGER_PERF, info->si_fd);
  return ours ? TRIGGER_PERF : TRIGGER_NONE;
}

bool trigger_has_paused(const siginfo_t *info) {
  return info->si_code == POLL_HUP;
}

// Should the event be closed meanwhile, no other kind of file knows these requests.
void trigger_resume(struct thread *thread) {
  int64_t period = atomic_load_explicit(&thread->cpu.period, memory_order_relaxed);
  uint64_t trigger = trigger_of(thread);
  if (kind_in(trigger) != TRIGGER_PERF) return;
  ioctl((int)trigger, PERF_EVENT_IOC_PERIOD, &period);
  ioctl((int)trigger, PERF_EVENT_IOC_ENABLE, 0);
}

uint32_t trigger_firings(const siginfo_t *info) {
  return 1 + (info->si_code == SI_TIMER ? (uint32_t)info->si_overrun : 0);
}
