#include "tools/dunlin/query/stalls.h"

#include <stdlib.h>

#include "tools/dunlin/query/coverage.h"
#include "tools/dunlin/query/runs.h"

const struct stall_kind stall_kinds[STALL_KINDS] = {{"Safepoints", STALL_SAFEPOINT_NS},
                                                    {"Run queue", STALL_RUN_QUEUE_NS},
                                                    {"Throttled", STALL_THROTTLED_NS}};

static void offer(struct stalled_second *worst, int value, const struct stalled_second *second) {
  size_t place = WORST_SECONDS;
  while (place > 0 && second->values[value] > worst[place - 1].values[value]) place--;
  if (place == WORST_SECONDS) return;
  memmove(&worst[place + 1], &worst[place], (WORST_SECONDS - 1 - place) * sizeof *worst);
  worst[place] = *second;
}

static void sums_add(struct stall_sums *sums, const struct sample *sample) {
  values_add_sample(sample->event == EVENT_GC ? sums->pauses : sums->stalls, 0, sample);
}

static struct stall_sums *find_group(struct stalls *stalls, uint32_t group) {
  if (stalls->group_count == 0) stalls->places = map_create();
  uint32_t place = id_map_get(&stalls->places, group);
  if (place == 0) {
    place = (uint32_t)++stalls->group_count;
    stalls->groups =
        reserve(stalls->groups, &stalls->group_capacity, place, sizeof *stalls->groups);
    stalls->groups[place - 1] = (struct stall_sums){0};
    map_put(&stalls->places, group, place);
  }
  return &stalls->groups[place - 1];
}

void stalls_add_segment(struct stalls *stalls, struct segment *segment,
                        const struct recording *recording, struct groups groups) {
  stalls->is_recorded |= segment_records(segment, &events[EVENT_STALL]);
  if (stalls->run_queue_note.size == 0) {
    builder_add(&stalls->run_queue_note, run_property(segment, "note.stalls.run_queue"));
  }
  if (groups.grouping == BY_JVM) groups.run = group_of_run(groups.symbols, segment);
  for (struct sample sample; segment_next_sample(segment, &sample);) {
    if (!event_is_of_process(sample.event) || !recording_wants(recording, &sample)) continue;
    sums_add(&stalls->total, &sample);
    uint32_t group = groups_find(&groups, 0, sample.time_ns);
    if (group != 0) sums_add(find_group(stalls, group), &sample);
    if (sample.event != EVENT_STALL) continue;
    struct stalled_second second = {segment->identity.run_id, .time_ns = sample.time_ns};
    values_add_sample(second.values, 0, &sample);
    for (int i = 0; i < STALL_KINDS; i++) offer(stalls->worst[i], stall_kinds[i].ns, &second);
  }
  segment_rewind(segment);
}

struct stall_sums stalls_of(const struct stalls *stalls, uint32_t group) {
  if (group == 0) return stalls->total;
  uint32_t place = id_map_get(&stalls->places, group);
  return place != 0 ? stalls->groups[place - 1] : (struct stall_sums){0};
}

static int by_time(const void *left, const void *right) {
  const struct stalled_second *a = left, *b = right;
  if (a->time_ns != b->time_ns) return a->time_ns < b->time_ns ? -1 : 1;
  return (a->run_id > b->run_id) - (a->run_id < b->run_id);
}

size_t stalls_list_worst(const struct stalls *stalls,
                         struct stalled_second seconds[STALL_KINDS * WORST_SECONDS]) {
  enum { ALL = STALL_KINDS * WORST_SECONDS };
  memcpy(seconds, stalls->worst, sizeof stalls->worst);
  qsort(seconds, ALL, sizeof *seconds, by_time);
  size_t count = 0;
  for (size_t i = 0; i < ALL; i++) {
    bool is_repeated = count > 0 && by_time(&seconds[count - 1], &seconds[i]) == 0;
    if (seconds[i].time_ns != 0 && !is_repeated) seconds[count++] = seconds[i];
  }
  return count;
}

void stalls_release(struct stalls *stalls) {
  free(stalls->run_queue_note.bytes);
  free(stalls->groups);
  if (stalls->group_count > 0) id_map_release(&stalls->places);
}
