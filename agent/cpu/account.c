#include "agent/cpu/account.h"

#include "agent/aggregate/aggregator.h"
#include "agent/cpu/engine.h"
#include "agent/threads/registry.h"

// A timer can be a few ticks late, and its sample is a better owner of that time than a mark.
static const int64_t TRIGGER_LATENESS = 20 * MILLISECOND;

static struct pool *blocks;
static atomic_uint_fast64_t next_phase;

static uint64_t stretch_in(uint64_t pace) {
  return (uint16_t)pace;
}

static int64_t interval_in(uint64_t pace) {
  return (int64_t)((pace >> 16) * stretch_in(pace));
}

void account_use_blocks(struct pool *pool) {
  blocks = pool;
  atomic_store_explicit(&next_phase, (uint64_t)clock_now(), memory_order_relaxed);
}

void account_open(struct thread *thread, uint64_t pace, int64_t origin, int64_t clock) {
  struct thread_cpu *cpu = &thread->cpu;
  uint64_t phase = atomic_fetch_add_explicit(&next_phase, 1, memory_order_relaxed);
  ledger_open(&cpu->ledger, interval_in(pace), phase, origin);
  cpu->pace = pace;
  cpu->armed_at = clock;
  cpu->first_point.generation = 0;
}

// 0 for a thread that died unwatched.
static int64_t clock_of(struct thread *thread) {
  int64_t clock = thread_is(thread, THREAD_EXITED)
                      ? atomic_load_explicit(&thread->cpu.final_clock, memory_order_relaxed)
                      : registry_read_clock(thread);
  return clock > 0 ? clock : 0;
}

int64_t account_latest_clock(struct thread *thread) {
  const struct thread_cpu *cpu = &thread->cpu;
  int64_t clock = clock_of(thread);
  if (!clock) clock = cpu->ledger.fired;
  return clock > thread->last_clock ? clock : thread->last_clock;
}

static void record(struct thread *thread, int64_t time, uint32_t context, uint64_t span,
                   struct cpu_time worth) {
  struct thread_cpu *cpu = &thread->cpu;
  if (!worth.samples && !worth.ns) return;
  if (!cpu->first_point.generation) {
    cpu->first_point.context = context;
    cpu->first_point.generation = aggregator_generation();
    cpu->first_point.time = time;
    cpu->first_point.span = span;
  }
  aggregator_add_sample(&(struct sample){
      .time_ns = aggregator_epoch_time(time),
      .thread = aggregator_thread(thread, time),
      .context = context,
      .event = EVENT_CPU,
      .values = {worth.samples * stretch_in(cpu->pace), worth.ns},
      .span = span,
  });
}

static void record_mark(struct thread *thread, enum mark mark, struct cpu_time worth) {
  if (worth.samples || worth.ns) record(thread, clock_now(), aggregator_mark(mark), 0, worth);
}

// One merge of a thread's frame table.
struct merge {
  struct thread *thread;
  int64_t clock;  // read once the table is taken, and so later than every sample in it
};

static struct cpu_time worth_of(struct merge *merge, uint64_t firings) {
  // A last signal can arrive after its account was closed.
  if (!merge->thread->cpu.pace) return (struct cpu_time){0};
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
  record(merge->thread, time, context, sample->span, worth_of(merge, sample->count));
}

bool account_take_samples(struct thread *thread) {
  struct thread_cpu *cpu = &thread->cpu;
  if (!blocks) return true;
  if (cpu->pace) record_mark(thread, MARK_NOT_SAMPLED, ledger_missed(&cpu->ledger, cpu->armed_at));
  struct merge merge = {.thread = thread};
  uint64_t overflow = atomic_exchange_explicit(&cpu->overflow_firings, 0, memory_order_relaxed);
  struct frame_table_visitor visitor = {visit_stack, visit_sample, &merge, aggregator_scratch()};
  bool merged = frame_table_merge(&cpu->samples, blocks, &visitor);
  if (overflow) record_mark(thread, MARK_OVERFLOW, worth_of(&merge, overflow));
  return merged;
}

bool account_mark_missed(struct thread *thread, int64_t clock) {
  struct cpu_ledger *ledger = &thread->cpu.ledger;
  struct cpu_time missed = ledger_missed(ledger, clock - ledger->interval - TRIGGER_LATENESS);
  record_mark(thread, MARK_NOT_SAMPLED, missed);
  return missed.samples > 0;
}

void account_close(struct thread *thread, int64_t clock) {
  struct thread_cpu *cpu = &thread->cpu;
  if (cpu->pace && blocks) {
    record_mark(thread, MARK_NOT_SAMPLED, ledger_missed(&cpu->ledger, clock));
    struct cpu_time rest = {.ns = ledger_close(&cpu->ledger, clock)};
    if (cpu->first_point.generation == aggregator_generation()) {
      record(thread, cpu->first_point.time, cpu->first_point.context, cpu->first_point.span, rest);
    } else {
      record_mark(thread, MARK_NOT_SAMPLED, rest);
    }
  }
  cpu->pace = 0;
}

int64_t account_mark_strays(uint64_t pace, int64_t ns) {
  int64_t intervals = ns / interval_in(pace);
  if (intervals <= 0) return 0;
  int64_t marked = intervals * interval_in(pace);
  aggregator_add(NULL, clock_now(), EVENT_CPU, aggregator_mark(MARK_NOT_SAMPLED),
                 (uint64_t)intervals * stretch_in(pace), (uint64_t)marked);
  return marked;
}
