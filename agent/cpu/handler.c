#include "agent/cpu/handler.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/capture/capture.h"
#include "agent/native/native.h"
#include "agent/os/clock.h"
#include "agent/spans/sampling.h"
#include "agent/threads/gate.h"
#include "agent/threads/registry.h"

static struct source_setting setting;
static atomic_int run_signal;
static _Atomic(pid_t) process;
// Each is written once, before ours is installed for that signal.
static struct sigaction earlier_actions[NSIG];
static bool was_installed[NSIG];
static atomic_bool may_wake;
static _Atomic(handler_guest) guest;
static const char NUDGE_TAG;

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

// A walk counts toward the next firing, so slow walks could keep a thread from ever running. After
// each one the handler rests for a multiple of its cost, and the next sample stands for that time.
// It takes that time into its span as it does into its stack, which is right on average.
static void take_sample(struct thread *thread, const ucontext_t *context,
                        struct frame_sample sample) {
  enum { REST_PER_COST = 4 };
  struct thread_cpu *cpu = &thread->cpu;
  int64_t start = (int64_t)sample.time;
  sample.count += cpu->firings_in_rest;
  cpu->firings_in_rest = start < cpu->rest_until ? sample.count : 0;
  if (cpu->firings_in_rest) return;
  sample.span = span_for_sample(thread);
  if (!store_stack(thread, context, &sample)) {
    atomic_fetch_add_explicit(&cpu->overflow_firings, sample.count, memory_order_relaxed);
    thread_count(thread, COUNT_BUFFERS_FULL, 1);
  }
  registry_flag(thread);
  int64_t cost = thread_count_cost(thread, COUNT_HANDLER_NS, start, &cpu->last_cost);
  cpu->rest_until = start + cpu->last_cost + REST_PER_COST * cost;
  wake_background_if_needed();
}

static bool has_handler(const struct sigaction *action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void pass_on(int signal, siginfo_t *info, void *context) {
  const struct sigaction *earlier = &earlier_actions[signal];
  if (!has_handler(earlier)) return;
  if (earlier->sa_flags & SA_SIGINFO) {
    earlier->sa_sigaction(signal, info, context);
  } else {
    earlier->sa_handler(signal);
  }
}

static bool is_nudge(const siginfo_t *info) {
  return info->si_code == SI_QUEUE && info->si_value.sival_ptr == &NUDGE_TAG;
}

static void receive_guest(struct thread *thread, const ucontext_t *context) {
  // Acquire: pairs with the release in handler_share.
  handler_guest visit = atomic_load_explicit(&guest, memory_order_acquire);
  if (!visit || !gate_enter(thread)) return;
  if (visit(thread, context)) wake_background_if_needed();
  gate_leave(thread);
}

// Triggers never signal a forked child, so for their signals the system call can be spared.
static struct thread *signalled_thread(const siginfo_t *info) {
  struct thread *known = registry_known_self();
  if (known && trigger_that_sent(info, known) != TRIGGER_NONE) return known;
  return registry_find((uint32_t)syscall(SYS_gettid));
}

static void on_signal(int signal, siginfo_t *info, void *context) {
  int saved_errno = errno;
  int64_t start = clock_now();
  struct thread *thread = signalled_thread(info);
  enum trigger_kind kind = trigger_that_sent(info, thread);
  if (thread && kind != TRIGGER_NONE) {
    if (trigger_has_paused(info)) trigger_resume(thread);
    if (gate_enter(thread)) {
      take_sample(thread, context,
                  (struct frame_sample){
                      .time = (uint64_t)start, .count = trigger_firings(info), .kind = kind});
      gate_leave(thread);
    }
    // If perf took over meanwhile, its first signal may have merged with the timer's last.
    if (kind == TRIGGER_TIMER) trigger_resume(thread);
  }
  if (thread) receive_guest(thread, context);
  errno = saved_errno;
  if (kind == TRIGGER_NONE && !is_nudge(info)) pass_on(signal, info, context);
}

void handler_start(const struct source_setting *shared, int signal) {
  setting = *shared;
  run_signal = signal;
  process = getpid();
}

static bool is_taken(int signal) {
  struct sigaction current;
  return sigaction(signal, NULL, &current) == 0 && has_handler(&current) &&
         current.sa_sigaction != on_signal;
}

int handler_signal(void) {
  return run_signal;
}

bool handler_install(void) {
  // Two pending signals of one number become one, so sharing costs both owners samples.
  if (run_signal == SIGPROF && is_taken(SIGPROF) && !is_taken(SIGVTALRM)) run_signal = SIGVTALRM;
  struct sigaction current;
  if (sigaction(run_signal, NULL, &current) != 0) return false;
  if (current.sa_sigaction == on_signal) return true;
  if (!was_installed[run_signal]) {
    earlier_actions[run_signal] = current;
  } else if (has_handler(&current)) {
    return false;  // it may pass signals on to us, and we would pass them back
  }
  was_installed[run_signal] = true;
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigemptyset(&action.sa_mask);
  return sigaction(run_signal, &action, NULL) == 0;
}

// Blocked, a real-time signal from the thread's own trigger would stay queued for ever.
void handler_unblock(int *unblocked) {
  if (*unblocked == run_signal) return;
  sigset_t ours;
  sigemptyset(&ours);
  sigaddset(&ours, *unblocked = run_signal);
  pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
}

void handler_begin_round(void) {
  static int unblocked;
  handler_unblock(&unblocked);
  atomic_store_explicit(&may_wake, true, memory_order_relaxed);
}

bool handler_is_installed(void) {
  struct sigaction current;
  return sigaction(run_signal, NULL, &current) == 0 && current.sa_sigaction == on_signal;
}

void handler_share(handler_guest visit) {
  // Release: pairs with the acquire in receive_guest.
  atomic_store_explicit(&guest, visit, memory_order_release);
}

// A nudge that finds a CPU signal pending is dropped, and the guest runs with that one. A perf
// signal that finds a nudge pending is dropped too, and the ledger marks it as not sampled.
bool handler_nudge(struct thread *thread, bool again) {
  int signal = run_signal;
  // These queue up at a thread that has blocked them.
  if (again && signal >= SIGRTMIN) return true;
  siginfo_t info = {.si_signo = signal, .si_code = SI_QUEUE};
  info.si_value.sival_ptr = (void *)&NUDGE_TAG;
  return syscall(SYS_rt_tgsigqueueinfo, process, thread_tid(thread), signal, &info) == 0;
}
