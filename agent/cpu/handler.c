#include "agent/cpu/handler.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/capture/capture.h"
#include "agent/cpu/ledger.h"
#include "agent/native/native.h"
#include "agent/os/clock.h"
#include "agent/threads/registry.h"

// A handler that took longer than this may have been descheduled.
static const int64_t SUSPICIOUSLY_LONG = 50 * MICROSECOND;

static struct source_setting setting;
static struct sigaction earlier;
static atomic_bool may_wake;

static bool store_stack(struct thread *thread, const ucontext_t *context,
                        const struct frame_sample *sample) {
  struct raw_stack stack;
  if (!capture_begin(&stack)) return false;
  capture_interrupted(context, atomic_load_explicit(&thread->jni, memory_order_relaxed), &stack);
  thread_count(thread, COUNT_CPU_STACKS, 1);
  if (raw_stack_is_broken(&stack)) thread_count(thread, COUNT_CPU_BROKEN_STACKS, 1);
  bool stored =
      frame_table_add(&thread->cpu.samples, setting.blocks, stack.words, stack.size, sample);
  capture_end(&stack);
  return stored;
}

static void wake_background_if_needed(void) {
  source_wake_if_crowded(&setting);
  if ((native_wants_refresh() || capture_wants_maintenance()) &&
      atomic_exchange_explicit(&may_wake, false, memory_order_relaxed)) {
    doorbell_ring(setting.background);
  }
}

static void take_sample(struct thread *thread, enum trigger_kind kind, const ucontext_t *context,
                        int64_t now, int64_t clock) {
  int64_t interval = (int64_t)setting.options->cpu_interval_ns;
  int64_t worth = ledger_claim(&thread->cpu, clock + interval / 2, interval);
  if (worth == 0) return;
  // The points that such a trigger skipped fell in the kernel, under some other stack.
  if (worth > interval && !trigger_sees_kernel(kind)) {
    atomic_fetch_add_explicit(&thread->cpu.unseen_ns, worth - interval, memory_order_relaxed);
    worth = interval;
  }
  struct frame_sample sample = {(uint64_t)now, (uint64_t)worth, (uint32_t)(worth / interval), kind};
  if (!store_stack(thread, context, &sample)) {
    atomic_fetch_add_explicit(&thread->cpu.overflow_ns, worth, memory_order_relaxed);
    thread_count(thread, COUNT_BUFFERS_FULL, 1);
  }
  registry_flag(thread);
  wake_background_if_needed();
}

static void pass_on(int signal, siginfo_t *info, void *context) {
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) return;
  if (earlier.sa_flags & SA_SIGINFO) {
    earlier.sa_sigaction(signal, info, context);
  } else {
    earlier.sa_handler(signal);
  }
}

static void on_signal(int signal, siginfo_t *info, void *context) {
  int saved_errno = errno;
  int64_t start = clock_now();
  struct thread *thread = registry_find((uint32_t)syscall(SYS_gettid));
  enum trigger_kind kind = trigger_that_sent(info, thread);
  if (thread && kind != TRIGGER_NONE) {
    int64_t clock = clock_read(CLOCK_THREAD_CPUTIME_ID);
    if (trigger_has_paused(info)) {
      trigger_resume(thread, handler_period((int64_t)setting.options->cpu_interval_ns));
    }
    take_sample(thread, kind, context, start, clock);
    int64_t cost = clock_now() - start;
    if (cost > SUSPICIOUSLY_LONG) cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - clock;
    thread_count(thread, COUNT_HANDLER_NS, (uint64_t)cost);
  }
  errno = saved_errno;
  if (kind == TRIGGER_NONE) pass_on(signal, info, context);
}

bool handler_install(const struct source_setting *shared) {
  setting = *shared;
  int signal = setting.options->signal;
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigemptyset(&action.sa_mask);
  handler_allow_wake();
  return sigaction(signal, NULL, &earlier) == 0 && sigaction(signal, &action, NULL) == 0;
}

void handler_allow_wake(void) {
  atomic_store_explicit(&may_wake, true, memory_order_relaxed);
}
