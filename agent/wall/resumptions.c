#include "agent/wall/resumptions.h"

#include <sys/param.h>

#include "agent/aggregate/aggregator.h"
#include "agent/capture/capture.h"
#include "agent/spans/sampling.h"
#include "agent/wall/pace.h"
#include "agent/wall/recording.h"
#include "agent/wall/sighting.h"

static _Atomic(const struct source_setting *) setting;
static _Atomic(int64_t) overflow_ns;

// A wait shorter than the step is taken as often as a tick would fall in it, and is worth a step.
static int64_t worth_of(int64_t since, int64_t now, int64_t step) {
  uint64_t random = (uint64_t)since * 0x9e3779b97f4a7c15U >> 11;
  bool is_taken = (double)random * 0x1p-53 * (double)step < (double)(now - since);
  return is_taken ? MAX(now - since, step) : 0;
}

static bool store(struct thread *carrier, int64_t now, int64_t ns) {
  struct raw_stack stack;
  if (!capture_begin(&stack)) return false;
  // Not capture_caller: the JVM's own walker, which checks ours there, hides a mounting's frames.
  capture_top_of_caller(&stack);
  uint64_t microseconds = (uint64_t)(ns / MICROSECOND);
  struct frame_sample sample = {(uint64_t)now, span_for_sample(carrier), (uint32_t)microseconds,
                                (uint32_t)(microseconds >> 32)};
  bool stored = frame_table_add(&carrier->wall.resumptions, setting->blocks, stack.words,
                                stack.size, &sample);
  capture_end(&stack);
  return stored;
}

static void on_resumption(struct thread *carrier, JNIEnv *jni, int64_t since) {
  (void)jni;
  int64_t now = clock_now();
  bool is_slow = now - span_start_of(carrier) >= YOUNGEST_SLOW_SPAN_NS;
  int64_t start = wall_pace.since;
  int64_t ns =
      worth_of(MAX(since, start), now, wall_pace.period * (is_slow ? 1 : wall_pace.stride));
  if (!ns) return;
  if (!store(carrier, now, ns)) {
    pace_count_loss();
    atomic_fetch_add_explicit(&overflow_ns, ns, memory_order_relaxed);
  }
  registry_flag(carrier);
  source_wake_if_crowded(setting);
  // The first walk of a virtual thread's frames asks for their layout.
  static atomic_bool has_rung;
  if (capture_wants_maintenance() && !atomic_exchange(&has_rung, true)) {
    doorbell_ring(setting->background);
  }
  pace_count_walk(clock_now() - now);
}

void resumptions_start(const struct source_setting *for_run) {
  setting = for_run;
  spans_watch_resumptions(on_resumption);
}

void resumptions_stop(void) {
  spans_watch_resumptions(NULL);
}

// They are not the carrier's, whose own time is all accounted for.
static void record(uint32_t stack, int64_t time, int64_t ns, uint64_t span) {
  recording_add(&(struct wall_sample){ACCOUNT_OF_VIRTUAL_THREADS,
                                      aggregator_thread_group("[virtual threads]"), stack,
                                      WALL_BY_NAMES, time, ns, span});
}

static uint32_t visit_stack(void *unused, const uint64_t *words, size_t size) {
  (void)unused;
  return recording_name_stack(words, size, true);
}

static void visit_sample(void *unused, uint32_t stack, const struct frame_sample *sample) {
  (void)unused;
  int64_t microseconds = (int64_t)sample->kind << 32 | sample->count;
  record(stack, (int64_t)sample->time, microseconds * MICROSECOND, sample->span);
}

bool resumptions_record(struct thread *carrier) {
  int64_t overflow = atomic_exchange_explicit(&overflow_ns, 0, memory_order_relaxed);
  uint64_t mark = raw_word(RAW_MARK, MARK_OVERFLOW);
  if (overflow) record(visit_stack(NULL, &mark, 1), clock_now(), overflow, 0);
  struct frame_table_visitor visitor = {visit_stack, visit_sample, NULL, aggregator_scratch()};
  return frame_table_merge(&carrier->wall.resumptions, setting->blocks, &visitor);
}
