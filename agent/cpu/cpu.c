#include "agent/cpu/cpu.h"

#include "agent/aggregate/aggregator.h"
#include "agent/cpu/engine.h"
#include "agent/cpu/handler.h"
#include "agent/cpu/ledger.h"
#include "agent/os/clock.h"
#include "agent/threads/registry.h"

// A timer can be a few ticks late, and its sample is a better owner of that time than a mark.
static const int64_t TRIGGER_LATENESS = 20 * MILLISECOND;
// Work that grows with the number of threads is spread out, so that idle ones cost next to nothing.
static const int64_t DISCOVERY_PAUSE_PER_THREAD = MILLISECOND;
static const int64_t SWEEP_PAUSE_PER_THREAD = 4 * MILLISECOND;

static struct pool *blocks;
static int64_t interval;
static atomic_uint_fast64_t next_phase;
static bool lost_signal;
static int64_t next_discovery, next_sweep;
static int64_t settled_ns;  // the clocks of the threads that have ended
static int64_t swept_ns;    // those of the others, during a sweep
static int64_t strays_ns;   // recorded for threads that came and went unnoticed

static bool start(const struct source_setting *setting) {
  blocks = setting->blocks;
  interval = (int64_t)setting->options->cpu_interval_ns;
  if (!interval) return false;
  if (!handler_install(setting)) {
    aggregator_warn("note.cpu", "CPU sampling is off: its signal handler cannot be installed.");
    return false;
  }
  atomic_store_explicit(&next_phase, (uint64_t)clock_now(), memory_order_relaxed);
  engine_start(setting->options);
  aggregator_set_number("cpu.interval_ns", (uint64_t)interval);
  return true;
}

static void thread_added(struct thread *thread) {
  struct thread_cpu *cpu = &thread->cpu;
  uint64_t phase = atomic_fetch_add_explicit(&next_phase, 1, memory_order_relaxed);
  ledger_open(&cpu->ledger, interval, phase);
  cpu->armed_at = clock_read(clock_of_thread(thread_tid(thread)));
  if (cpu->armed_at >= 0) engine_arm(thread, cpu->armed_at);
}

static void thread_exiting(struct thread *thread) {
  trigger_close(thread);
  atomic_store_explicit(&thread->cpu.final_clock, clock_read(CLOCK_THREAD_CPUTIME_ID),
                        memory_order_relaxed);
}

// 0 for a thread that died unwatched.
static int64_t clock_of(struct thread *thread) {
  int64_t clock = thread_is(thread, THREAD_EXITED)
                      ? atomic_load_explicit(&thread->cpu.final_clock, memory_order_relaxed)
                      : registry_read_clock(thread);
  return clock > 0 ? clock : 0;
}

static void record(struct thread *thread, int64_t time, uint32_t context, struct cpu_time worth) {
  if (!worth.samples && !worth.ns) return;
  if (thread && !thread->cpu.first_point.generation) {
    thread->cpu.first_point.context = context;
    thread->cpu.first_point.generation = aggregator_generation();
    thread->cpu.first_point.time = time;
  }
  aggregator_add(thread, time, EVENT_CPU, context, worth.samples, worth.ns);
}

static void record_mark(struct thread *thread, enum mark mark, struct cpu_time worth) {
  if (worth.samples || worth.ns) record(thread, clock_now(), aggregator_mark(mark), worth);
}

// One merge of a thread's frame table.
struct merge {
  struct thread *thread;
  int64_t clock;  // read once the table is taken, and so later than every sample in it
};

static struct cpu_time worth_of(struct merge *merge, uint64_t firings) {
  if (!merge->clock) merge->clock = clock_of(merge->thread);
  if (!merge->clock) merge->clock = INT64_MAX;
  return ledger_sample(&merge->thread->cpu.ledger, firings, merge->clock);
}

static uint32_t visit_stack(void *merge, const uint64_t *words, size_t size) {
  (void)merge;
  return aggregator_stack(words, size);
}

static void visit_sample(void *in_merge, uint32_t context, const struct frame_sample *sample) {
  struct merge *merge = in_merge;
  int64_t time = (int64_t)sample->time;
  engine_note_sample((enum trigger_kind)sample->kind, time);
  record(merge->thread, time, context, worth_of(merge, sample->count));
}

static bool collect(struct thread *thread) {
  struct thread_cpu *cpu = &thread->cpu;
  record_mark(thread, MARK_NOT_SAMPLED, ledger_missed(&cpu->ledger, cpu->armed_at));
  struct merge merge = {.thread = thread};
  uint64_t overflow = atomic_exchange_explicit(&cpu->overflow_firings, 0, memory_order_relaxed);
  struct frame_table_visitor visitor = {visit_stack, visit_sample, &merge, aggregator_scratch()};
  bool merged = frame_table_merge(&cpu->samples, blocks, &visitor);
  if (overflow) record_mark(thread, MARK_OVERFLOW, worth_of(&merge, overflow));
  return merged;
}

// For a thread that died unwatched, the best that is known is its last sample or sweep.
static int64_t latest_clock(struct thread *thread) {
  const struct thread_cpu *cpu = &thread->cpu;
  int64_t clock = clock_of(thread);
  if (!clock) clock = cpu->ledger.fired;
  return clock > cpu->swept_at ? clock : cpu->swept_at;
}

static void settle(struct thread *thread) {
  trigger_close(thread);
  int64_t clock = latest_clock(thread);
  struct thread_cpu *cpu = &thread->cpu;
  record_mark(thread, MARK_NOT_SAMPLED, ledger_missed(&cpu->ledger, clock));
  struct cpu_time rest = {.ns = ledger_close(&cpu->ledger, clock)};
  if (cpu->first_point.generation == aggregator_generation()) {
    record(thread, cpu->first_point.time, cpu->first_point.context, rest);
  } else {
    record_mark(thread, MARK_NOT_SAMPLED, rest);
  }
  settled_ns += clock;
}

static void maintain(int64_t now) {
  if (!lost_signal && !handler_is_installed()) {
    lost_signal = true;
    engine_stop();
    aggregator_warn(
        "note.cpu",
        "CPU sampling is off: something else has taken its signal. Choose another with signal=.");
  }
  handler_allow_wake();
  if (now >= next_discovery) {
    registry_discover();
    next_discovery = now + (int64_t)registry_size() * DISCOVERY_PAUSE_PER_THREAD;
  }
  engine_maintain(now);
}

static void sweep_thread(struct thread *thread) {
  struct thread_cpu *cpu = &thread->cpu;
  if (thread->ended) return;
  int64_t clock = latest_clock(thread);
  swept_ns += clock;
  if (clock == cpu->swept_at || thread_is(thread, THREAD_EXITED)) return;
  cpu->swept_at = clock;
  // A firing is missed only if it is not waiting in the table.
  aggregator_make_room();
  if (!collect(thread)) return;
  struct cpu_time missed = ledger_missed(&cpu->ledger, clock - interval - TRIGGER_LATENESS);
  record_mark(thread, MARK_NOT_SAMPLED, missed);
  // Its first signal may have merged with another.
  if (missed.samples) trigger_resume(thread, ledger_period(interval));
  engine_review(thread, clock);
}

// The process's clock is read first, so what it has beyond its threads' is never overstated.
static void sweep(int64_t now) {
  int64_t process = clock_read(CLOCK_PROCESS_CPUTIME_ID);
  registry_discover();
  swept_ns = 0;
  registry_each(sweep_thread);
  int64_t strays = (process - swept_ns - settled_ns - strays_ns) / interval;
  if (strays > 0) {
    strays_ns += strays * interval;
    record_mark(NULL, MARK_NOT_SAMPLED, (struct cpu_time){strays, strays * interval});
  }
  next_sweep = now + (int64_t)registry_size() * SWEEP_PAUSE_PER_THREAD;
}

static void publish(int64_t now, bool last) {
  if (now >= next_sweep && !last) sweep(now);
  engine_publish();
}

const struct source cpu_source = {
    .start = start,
    .thread_added = thread_added,
    .thread_exiting = thread_exiting,
    .collect = collect,
    .settle = settle,
    .maintain = maintain,
    .publish = publish,
    .stop = engine_stop,
};
