#include "tools/dunlin/query/pause_summary.h"

#include <sys/param.h>

#include "lockfree/log_buckets.h"

static bool is_longer(const struct gc_pause *a, const struct gc_pause *b) {
  return a->ns > b->ns;
}

static bool is_later(const struct gc_pause *a, const struct gc_pause *b) {
  return a->time_ns >= b->time_ns;
}

static void offer(struct gc_pause *list, size_t size, const struct gc_pause *pause,
                  __typeof__(is_later) *goes_before) {
  size_t place = size;
  while (place > 0 && (list[place - 1].number == 0 || goes_before(pause, &list[place - 1])))
    place--;
  if (place == size) return;
  memmove(&list[place + 1], &list[place], (size - 1 - place) * sizeof *list);
  list[place] = *pause;
}

void pause_summary_add(struct pause_summary *summary, struct latencies *lengths,
                       struct segment *segment, const struct recording *recording) {
  for (struct sample sample; segment_next_sample(segment, &sample);) {
    if (sample.event != EVENT_GC || !recording_wants(recording, &sample)) continue;
    struct gc_pause pause = gc_pause_of(segment, &sample);
    summary->rows++;
    offer(summary->longest, LONGEST_PAUSES, &pause, is_longer);
    offer(summary->latest, LATEST_PAUSES, &pause, is_later);
    struct bucket_count bucket = {log_bucket_of(pause.ns / MAX(pause.count, 1)), pause.count};
    latencies_add(lengths, 0, 0, &(struct histogram){.buckets = &bucket, .bucket_count = 1});
  }
  segment_rewind(segment);
}

static bool is_among(const struct gc_pause *list, size_t size, const struct gc_pause *pause) {
  for (size_t i = 0; i < size; i++) {
    if (list[i].number == pause->number && list[i].run_id == pause->run_id) return true;
  }
  return false;
}

bool pause_summary_has(const struct pause_summary *summary, const struct gc_pause *pause) {
  return is_among(summary->longest, LONGEST_PAUSES, pause) ||
         is_among(summary->latest, LATEST_PAUSES, pause);
}
