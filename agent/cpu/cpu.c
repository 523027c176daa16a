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
  ledger_open(cpu, interval, atomic_fetch_add_explicit(&next_phase, 1, memory_order_relaxed));
  int64_t clock = clock_read(clock_of_thread(thread_tid(thread)));
  if (clock < 0) return;
  cpu->last_clock = clock;
  int64_t before_now = ledger_claim(cpu, clock, interval);
  if (before_now) {
    atomic_store_explicit(&cpu->unseen_ns, before_now, memory_order_relaxed);
    registry_flag(thread);
  }
  engine_arm(thread, clock);
}

static void thread_exiting(struct thread *thread) {
  trigger_close(thread);
  atomic_store_explicit(&thread->cpu.final_clock, clock_read(CLOCK_THREAD_CPUTIME_ID),
                        memory_order_relaxed);
}

static void record(struct thread *thread, int64_t time, uint32_t context, int64_t claimed) {
  int64_t ns = ledger_record(&thread->cpu, claimed, interval);
  aggregator_add(thread, time, EVENT_CPU, context, (uint64_t)(claimed / interval), (uint64_t)ns);
}

static void record_mark(struct thread *thread, enum mark mark, int64_t claimed) {
  if (claimed) record(thread, clock_now(), aggregator_mark(mark), claimed);
}

static uint32_t visit_stack(void *thread, const uint64_t *words, size_t size) {
  (void)thread;
  return aggregator_stack(words, size);
}

static void visit_sample(void *thread, uint32_t context, const struct frame_sample *sample) {
  engine_note_sample((enum trigger_kind)sample->kind, (int64_t)sample->time);
  record(thread, (int64_t)sample->time, context, (int64_t)sample->weight);
}

static bool collect(struct thread *thread) {
  struct thread_cpu *cpu = &thread->cpu;
  record_mark(thread, MARK_NOT_SAMPLED,
              atomic_exchange_explicit(&cpu->unseen_ns, 0, memory_order_relaxed));
  record_mark(thread, MARK_OVERFLOW,
              atomic_exchange_explicit(&cpu->overflow_ns, 0, memory_order_relaxed));
  struct frame_table_visitor visitor = {visit_stack, visit_sample, thread, aggregator_scratch()};
  return frame_table_merge(&cpu->samples, blocks, &visitor);
}

// The best that is known, which for a thread that died unwatched is its last sample.
static int64_t latest_clock(struct thread *thread) {
  struct thread_cpu *cpu = &thread->cpu;
  int64_t clock = thread_is(thread, THREAD_EXITED)
                      ? atomic_load_explicit(&cpu->final_clock, memory_order_relaxed)
                      : registry_read_clock(thread);
  if (clock <= 0) clock = atomic_load_explicit(&cpu->credited, memory_order_relaxed);
  return clock > cpu->last_clock ? clock : cpu->last_clock;
}

static void settle(struct thread *thread) {
  struct thread_cpu *cpu = &thread->cpu;
  trigger_close(thread);
  int64_t clock = latest_clock(thread);
  record_mark(thread, MARK_NOT_SAMPLED, ledger_claim(cpu, clock, interval));
  int64_t remainder = ledger_remainder(cpu, clock, interval);
  if (remainder) {
    aggregator_add(thread, clock_now(), EVENT_CPU, aggregator_mark(MARK_NOT_SAMPLED), 0,
                   (uint64_t)remainder);
  }
  settled_ns += clock;
}

static void maintain(int64_t now) {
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
  if (clock == cpu->last_clock || thread_is(thread, THREAD_EXITED)) return;
  cpu->last_clock = clock;
  int64_t missed = ledger_claim(cpu, clock - interval - TRIGGER_LATENESS, interval);
  record_mark(thread, MARK_NOT_SAMPLED, missed);
  // Its first signal may have merged with another.
  if (missed) trigger_resume(thread, handler_period(interval));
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
    aggregator_add(NULL, now, EVENT_CPU, aggregator_mark(MARK_NOT_SAMPLED), (uint64_t)strays,
                   (uint64_t)(strays * interval));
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
