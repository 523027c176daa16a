#include "agent/cpu/engine.h"

#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

#include "agent/aggregate/aggregator.h"
#include "agent/cpu/ledger.h"
#include "agent/os/clock.h"
#include "agent/threads/registry.h"

// A program that exits sooner never waits for the kernel to set perf up.
static const int64_t PERF_DELAY = 50 * MILLISECOND;
// At about 2.5 µs a switch, perf costs a thread 1% when it runs this long at a time.
static const int64_t SHORTEST_RUN_FOR_PERF = 250 * MICROSECOND;
static const int64_t FIRST_REVIEW = 20 * MILLISECOND;

static atomic_uint_fast64_t refusals;

static struct engine {
  enum engine_choice choice;
  int signal;
  int64_t perf_due;    // 0 once it was tried
  int64_t perf_since;  // 0 while it is not in use
  bool timers_sampled, perf_sampled;
} engine;

static void forget_verdict(struct thread *thread) {
  thread->cpu.needs_timer = false;
}

void engine_start(const struct options *options, bool from_jvm_start) {
  engine = (struct engine){.choice = options->engine, .signal = options->signal};
  atomic_store_explicit(&refusals, 0, memory_order_relaxed);
  registry_each(forget_verdict);
  trigger_start();
  if (engine.choice == ENGINE_TIMER) return;
  // Exact native tracking cannot spare the background thread while the JVM starts.
  bool may_wait = from_jvm_start && engine.choice == ENGINE_AUTO && !options->native_is_exact;
  engine.perf_due = clock_now() + (may_wait ? PERF_DELAY : 0);
}

static bool open_trigger(struct thread *thread, enum trigger_kind kind, int64_t clock) {
  const struct cpu_ledger *ledger = &thread->cpu.ledger;
  return trigger_open(thread, kind, ledger_time_to_firing(ledger, clock),
                      ledger_period(ledger->interval));
}

void engine_arm(struct thread *thread, int64_t clock) {
  if (!thread->cpu.needs_timer && open_trigger(thread, TRIGGER_PERF, clock)) return;
  if (open_trigger(thread, TRIGGER_TIMER, clock)) return;
  bool has_ended = clock_read(clock_of_thread(thread_tid(thread))) < 0;
  if (!has_ended) atomic_fetch_add_explicit(&refusals, 1, memory_order_relaxed);
}

static void offer_perf(struct thread *thread) {
  int64_t clock = clock_read(clock_of_thread(thread_tid(thread)));
  if (thread->cpu.pace && clock >= 0 && !thread_is(thread, THREAD_EXITED) &&
      trigger_kind_of(thread) != TRIGGER_PERF) {
    open_trigger(thread, TRIGGER_PERF, clock);
  }
}

// Gives NULL, or why perf is not used.
static const char *enable_perf(void) {
  // A thread that blocked the signal would fill the queue, and the kernel then sends a fatal SIGIO.
  if (engine.signal >= SIGRTMIN) return "perf is unsafe with a real-time signal";
  if (engine.choice == ENGINE_AUTO && prctl(PR_GET_SECCOMP) > 0) {
    return "a seccomp filter might kill the JVM for trying perf (engine=perf tries it)";
  }
  static char reason[96];
  int error = trigger_enable_perf();
  snprintf(reason, sizeof reason, "perf_event_open failed: %s", strerror(error));
  return error ? reason : NULL;
}

static void explain_timers(const char *reason) {
  char sentence[160];
  snprintf(sentence, sizeof sentence, "CPU samples come from POSIX timers, because %s.", reason);
  if (engine.choice == ENGINE_PERF) {
    aggregator_warn("note.engine", sentence);
  } else {
    aggregator_set_property("note.engine", sentence);
  }
}

void engine_maintain(int64_t now) {
  if (!engine.perf_due || now < engine.perf_due) return;
  engine.perf_due = 0;
  const char *obstacle = enable_perf();
  if (obstacle) {
    explain_timers(obstacle);
    return;
  }
  registry_each(offer_perf);
  engine.perf_since = clock_now();
}

// Looks again each time the thread's CPU time has doubled, and at least every second of it.
static bool switches_too_often(struct thread *thread, int64_t clock) {
  struct thread_cpu *cpu = &thread->cpu;
  int64_t ran = clock - cpu->reviewed_at;
  if (ran < FIRST_REVIEW || (ran < cpu->reviewed_at && ran < SECOND)) return false;
  uint64_t switches = task_switches(thread_tid(thread));
  int64_t runs = (int64_t)(switches - cpu->reviewed_switches);
  cpu->reviewed_at = clock;
  cpu->reviewed_switches = switches;
  return runs > ran / SHORTEST_RUN_FOR_PERF;
}

void engine_review(struct thread *thread, int64_t clock) {
  enum trigger_kind kind = trigger_kind_of(thread);
  if (kind == TRIGGER_PERF) {
    if (engine.choice == ENGINE_AUTO && switches_too_often(thread, clock)) {
      thread->cpu.needs_timer = open_trigger(thread, TRIGGER_TIMER, clock);
    }
  } else if (thread->cpu.needs_timer || !open_trigger(thread, TRIGGER_PERF, clock)) {
    if (kind == TRIGGER_NONE) open_trigger(thread, TRIGGER_TIMER, clock);
  }
}

void engine_note_sample(enum trigger_kind kind, int64_t time) {
  engine.perf_sampled |= kind == TRIGGER_PERF;
  engine.timers_sampled |= kind == TRIGGER_TIMER && engine.perf_since && time > engine.perf_since;
}

void engine_publish(void) {
  const char *name = !engine.perf_since       ? "timer"
                     : !engine.timers_sampled ? "perf"
                     : engine.perf_sampled    ? "perf+timer"
                                              : "timer";
  aggregator_set_property("cpu.engine", name);
  uint64_t refused = atomic_load_explicit(&refusals, memory_order_relaxed);
  if (refused) aggregator_set_counter("lost.timers_refused", refused);
}

void engine_stop(void) {
  trigger_disable_perf();
}
