#include "agent/spans/records.h"

#include <sys/param.h>

#include "agent/aggregate/aggregator.h"
#include "agent/base/id_map.h"
#include "agent/calls/stamps.h"
#include "agent/jvm/pause_log.h"
#include "agent/spans/names.h"
#include "agent/spans/sweep.h"
#include "agent/threads/registry.h"

static _Atomic(int64_t) stamps_lag;

// The recorder's ids of threads that have ended, by generation and tid.
static struct allowance allowance = {.limit = 128 << 10};
static struct id_map ended_threads = {.allowance = &allowance};

void records_follow_clock(void) {
  int64_t narrowest = INT64_MAX, lag = 0;
  for (int i = 0; i < 4; i++) {
    int64_t before = stamps_now(), now = clock_now(), width = stamps_now() - before;
    if (width >= narrowest) continue;
    narrowest = width;
    lag = now - before - width / 2;
  }
  POKE(stamps_lag, lag);
}

int64_t records_time_of(int64_t stamp) {
  return stamp + PEEK(stamps_lag);
}

int64_t records_stamp_of(int64_t time) {
  return time - PEEK(stamps_lag);
}

static uint64_t key_of(uint32_t tid) {
  return (uint64_t)aggregator_generation() << 32 | tid;
}

void records_remember_thread(struct thread *thread) {
  id_map_put(&ended_threads, key_of(thread_tid(thread)), aggregator_thread(thread, clock_now()));
}

static uint32_t thread_id(uint32_t tid, int64_t time) {
  uint32_t id = id_map_get(&ended_threads, key_of(tid));
  return id ? id : aggregator_thread(registry_recall(tid), time);
}

static void write_span(void *unused, const struct span_record *record) {
  (void)unused;
  aggregator_make_room();
  int64_t start = records_time_of(record->start), end = start + record->duration;
  // Asked once, since the log forgets the pauses of a long span's beginning.
  struct span_note *note = record->note;
  if (!note->generation) note->paused_before = pause_log_total_until(start);
  int64_t paused = pause_log_total_until(end) - note->paused_before;
  struct span span = {
      .id = record->id,
      .parent = record->parent,
      .end_ns = aggregator_epoch_time(end),
      .duration_ns = (uint64_t)record->duration,
      .paused_ns = (uint64_t)MIN(MAX(paused, 0), record->duration),
      .thread = thread_id(record->tid, end),
      .name = span_name_frame(record->name),
      .labels = span_labels_context(record->details.labels),
      .is_open = record->is_open,
      .id_in_trace = record->details.id_in_trace,
  };
  memcpy(span.trace, record->details.trace, sizeof span.trace);
  aggregator_add_span(&span);
}

size_t records_write(bool takes_slowest, bool is_last) {
  records_follow_clock();
  size_t open = sweep_spans(
      &(struct sweep){takes_slowest, is_last, aggregator_generation(), write_span, NULL});
  if (takes_slowest) id_map_release(&ended_threads);
  return open;
}
