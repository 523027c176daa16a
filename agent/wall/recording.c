#include "agent/wall/recording.h"

#include <sys/param.h>

#include "agent/aggregate/aggregator.h"
#include "agent/wall/sighting.h"
#include "agent/wall/waits.h"

enum { STATE_SHIFT = 29, CONTEXT_MASK = (1 << STATE_SHIFT) - 1 };

static int64_t interval;

// What each account has beyond its whole intervals, in 2^-32 of one. A record's next thread carries
// on from there, so threads that live less than an interval add up too.
static uint32_t fractions[ACCOUNTS];

void recording_set_interval(int64_t interval_ns) {
  interval = interval_ns;
}

// A virtual thread takes its stack in these, but did not wait in them.
static bool is_resuming(struct text holder, struct text name) {
  return text_equal(holder, text_of("jdk.internal.vm.Continuation")) ||
         (text_equal(holder, text_of("java.lang.VirtualThread")) &&
          (text_starts_with(name, "notifyJvmti") || text_starts_with(name, "yieldContinuation")));
}

uint32_t recording_name_stack(const uint64_t *words, size_t size, bool is_unmounted) {
  uint32_t context = is_unmounted ? aggregator_trimmed_stack(words, size, is_resuming)
                                  : aggregator_stack(words, size);
  uint32_t state = waits_state_of(aggregator_function_at, is_unmounted);
  return context | state << STATE_SHIFT;
}

static uint64_t intervals_in(uint32_t account, int64_t ns) {
  // The accounts start at different phases, or all would round the same way.
  uint32_t phase = account * 0x9e3779b9U;
  uint32_t more = (uint32_t)((double)(ns % interval) / (double)interval * 0x1p32);
  fractions[account] += more;
  return (uint64_t)(ns / interval) + (fractions[account] + phase < more);
}

void recording_add(const struct wall_sample *sample) {
  uint64_t state = sample->state == WALL_BY_NAMES ? sample->stack >> STATE_SHIFT : sample->state;
  aggregator_add_sample(&(struct sample){
      .time_ns = aggregator_epoch_time(sample->time),
      .thread = sample->thread,
      .context = sample->stack & CONTEXT_MASK,
      .event = EVENT_WALL,
      .values = {[WALL_SAMPLES] = intervals_in(sample->account, sample->ns),
                 [WALL_NS] = (uint64_t)sample->ns,
                 [WALL_STATE] = state},
      .span = sample->span,
  });
}

void recording_add_unseen(struct thread *thread, int64_t start, int64_t end) {
  if (end <= start) return;
  int64_t clock = atomic_load_explicit(&thread->cpu.final_clock, memory_order_relaxed);
  struct wall_sample sample = {
      .account = (uint32_t)registry_index(thread),
      .thread = aggregator_thread(thread, end),
      .stack = aggregator_mark(MARK_NOT_SAMPLED),
      .state = WALL_RUNNING,
      .time = end,
      .ns = MIN(MAX(clock, 0), end - start),
  };
  if (sample.ns) recording_add(&sample);
  sample.state = WALL_SLEEPING;
  sample.ns = end - start - sample.ns;
  if (sample.ns) recording_add(&sample);
}
