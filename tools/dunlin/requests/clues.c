#include "tools/dunlin/requests/clues.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/query/runs.h"

enum { CPU_SAMPLES, CPU_NS };

struct sampling {
  uint64_t cpu_interval_ns;
  bool has_lock_events;
};

static int by_start(const void *left, const void *right) {
  const struct range *a = left, *b = right;
  return (a->from_ns > b->from_ns) - (a->from_ns < b->from_ns);
}

static void read_pauses(struct clue_reader *reader, struct segment *segment) {
  size_t dropped =
      segment->identity.run_id == reader->run_id ? reader->earlier_pauses : reader->pause_count;
  reader->earlier_pauses = reader->pause_count -= dropped;
  reader->pauses = reserve(reader->pauses, &reader->pause_capacity, 1, sizeof *reader->pauses);
  memmove(reader->pauses, reader->pauses + dropped, reader->pause_count * sizeof *reader->pauses);
  for (struct sample sample; segment_next_sample(segment, &sample);) {
    if (sample.event != EVENT_GC) continue;
    reader->pauses = reserve(reader->pauses, &reader->pause_capacity, reader->pause_count + 1,
                             sizeof *reader->pauses);
    reader->pauses[reader->pause_count++] =
        (struct range){sample.time_ns, sample.time_ns + sample.values[GC_NS]};
  }
  qsort(reader->pauses, reader->pause_count, sizeof *reader->pauses, by_start);
  segment_rewind(segment);
}

void clue_reader_enter(struct clue_reader *reader, struct segment *segment) {
  read_pauses(reader, segment);
  spots_enter(reader->spots, segment);
  reader->segment = segment;
  reader->run_id = segment->identity.run_id;
  free(reader->samplings);
  reader->samplings = allocate(segment->revision_count, sizeof *reader->samplings);
  for (size_t i = 0; i < segment->revision_count; i++) {
    const struct revision *revision = &segment->revisions[i];
    reader->samplings[i] =
        (struct sampling){revision_number(revision, events[EVENT_CPU].interval_property),
                          revision_number(revision, events[EVENT_LOCK].interval_property) != 0};
  }
}

static struct sampling sampling_at(const struct clue_reader *reader, uint64_t time_ns) {
  size_t i = 0;
  while (i + 1 < reader->segment->revision_count && reader->segment->revisions[i].to_ns <= time_ns)
    i++;
  return reader->samplings[i];
}

// How much of the `ns` before `end_ns` was spent in pauses.
static uint64_t paused_before(const struct clue_reader *reader, uint64_t end_ns, uint64_t ns) {
  uint64_t start_ns = end_ns - MIN(ns, end_ns), paused_ns = 0;
  size_t low = 0;
  for (size_t high = reader->pause_count; low < high;) {
    size_t middle = (low + high) / 2;
    if (reader->pauses[middle].to_ns <= start_ns) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  for (; low < reader->pause_count && reader->pauses[low].from_ns < end_ns; low++) {
    uint64_t from_ns = MAX(reader->pauses[low].from_ns, start_ns);
    uint64_t to_ns = MIN(reader->pauses[low].to_ns, end_ns);
    if (to_ns > from_ns) paused_ns += to_ns - from_ns;
  }
  return MIN(paused_ns, ns);
}

static enum clue_kind kind_of_state(uint64_t state) {
  static const enum clue_kind kinds[WALL_STATES] = {[WALL_RUNNING] = CLUE_RUNNING,
                                                    [WALL_SLEEPING] = CLUE_SLEEPING,
                                                    [WALL_BLOCKED] = CLUE_BLOCKED,
                                                    [WALL_IN_IO] = CLUE_IN_IO,
                                                    [WALL_PAUSED] = CLUE_PAUSED};
  return state < WALL_STATES ? kinds[state] : CLUE_SLEEPING;
}

static struct clue weigh(const struct sample *sample, struct evidence *evidence) {
  const uint64_t *values = sample->values;
  if (sample->event == EVENT_LOCK) {
    evidence->samples += MAX(values[LOCK_WAITS], 1);
    evidence->lock_waits += values[LOCK_WAITS];
    evidence->has_lock_events = true;
    return (struct clue){CLUE_LOCK, .ns = values[LOCK_NS]};
  }
  if (sample->event == EVENT_CPU) {
    evidence->samples += values[CPU_SAMPLES];
    evidence->cpu_step_ns =
        MAX(evidence->cpu_step_ns, values[CPU_NS] / MAX(values[CPU_SAMPLES], 1));
    return (struct clue){CLUE_CPU, .ns = values[CPU_NS]};
  }
  evidence->samples += MAX(values[WALL_SAMPLES], 1);
  evidence->wall_step_ns =
      MAX(evidence->wall_step_ns, values[WALL_NS] / MAX(values[WALL_SAMPLES], 1));
  return (struct clue){kind_of_state(values[WALL_STATE]), .ns = values[WALL_NS]};
}

void clue_reader_add(struct clue_reader *reader, const struct sample *sample,
                     const struct kept_span *request, uint32_t name, struct evidence *evidence) {
  struct sampling sampling = sampling_at(reader, sample->time_ns);
  evidence->cpu_step_ns = MAX(evidence->cpu_step_ns, sampling.cpu_interval_ns);
  evidence->has_lock_events |= sampling.has_lock_events;
  struct clue clue = weigh(sample, evidence);
  bool is_wait = clue.kind != CLUE_CPU && clue.kind != CLUE_RUNNING && clue.kind != CLUE_PAUSED;
  if (is_wait && request->paused_ns > 0) {
    clue.ns -= MIN(paused_before(reader, sample->time_ns, clue.ns), request->paused_ns);
  }
  clue.spot = spots_find(reader->spots, sample->context, name, is_wait);
  clue.is_elsewhere = reader->segment->threads[sample->thread].tid != request->tid;
  evidence_add(evidence, clue);
}

void clue_reader_release(struct clue_reader *reader) {
  free(reader->pauses);
  free(reader->samplings);
}
