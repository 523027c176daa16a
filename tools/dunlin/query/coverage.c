#include "tools/dunlin/query/coverage.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/query/runs.h"

static uint64_t shared_ns(struct range a, struct range b) {
  uint64_t from_ns = MAX(a.from_ns, b.from_ns);
  uint64_t to_ns = MIN(a.to_ns, b.to_ns);
  return to_ns > from_ns ? to_ns - from_ns : 0;
}

static void add_interval(struct coverage *coverage, uint64_t interval) {
  if (coverage->shortest_interval == 0 || interval < coverage->shortest_interval) {
    coverage->shortest_interval = interval;
  }
  coverage->longest_interval = MAX(coverage->longest_interval, interval);
}

// The Java API's counters need no option, so they were on before the first of them too.
static uint64_t revision_interval(const struct segment *segment, const struct revision *revision,
                                  const struct event *event) {
  uint64_t interval = revision_number(revision, event->interval_property);
  bool may_be_named = interval == 0 && event == &events[EVENT_COUNTER];
  return may_be_named ? run_number(segment, "counters.named") : interval;
}

void coverage_add(struct coverage *coverage, const struct segment *segment,
                  const struct event *event, struct range range) {
  for (size_t i = 0; i < segment->note_count; i++) {
    uint64_t time_ns = segment->notes[i].time_ns;
    coverage->notes += time_ns >= range.from_ns && time_ns < range.to_ns;
  }
  struct range covered = {MAX(range.from_ns, segment->identity.start_ns),
                          MIN(range.to_ns, segment->identity.end_ns)};
  for (size_t i = 0; i < segment->revision_count; i++) {
    const struct revision *revision = &segment->revisions[i];
    if (!revision_overlaps(revision, range.from_ns, range.to_ns)) continue;
    uint64_t interval = revision_interval(segment, revision, event);
    if (interval != 0) add_interval(coverage, interval);
    *(interval != 0 ? &coverage->on_ns : &coverage->off_ns) +=
        shared_ns(covered, (struct range){revision->from_ns, revision->to_ns});
  }
}

bool segment_records(const struct segment *segment, const struct event *event) {
  for (size_t i = 0; i < segment->revision_count; i++) {
    if (revision_interval(segment, &segment->revisions[i], event) != 0) return true;
  }
  return false;
}

uint64_t lock_threshold_of(const struct segment *segment, struct range range) {
  uint64_t highest = 0;
  for (size_t i = 0; i < segment->revision_count; i++) {
    const struct revision *revision = &segment->revisions[i];
    if (revision_overlaps(revision, range.from_ns, range.to_ns) &&
        revision_number(revision, events[EVENT_LOCK].interval_property) != 0) {
      highest = MAX(highest, revision_number(revision, "lock.threshold_ns"));
    }
  }
  return highest;
}

static int by_start(const void *left, const void *right) {
  const struct range *a = left, *b = right;
  return (a->from_ns > b->from_ns) - (a->from_ns < b->from_ns);
}

uint64_t recording_gaps_ns(const struct recording *recording) {
  struct range *spans = allocate(recording->chosen_count, sizeof *spans);
  size_t count = 0;
  for (size_t i = 0; i < recording->list.count; i++) {
    const struct segment_identity *identity = &recording->list.entries[i].identity;
    if (recording->chosen[i]) spans[count++] = (struct range){identity->start_ns, identity->end_ns};
  }
  qsort(spans, count, sizeof *spans, by_start);
  uint64_t gaps_ns = 0;
  uint64_t reached_ns = recording->recorded.from_ns;
  for (size_t i = 0; i < count; i++) {
    gaps_ns += shared_ns(recording->wanted, (struct range){reached_ns, spans[i].from_ns});
    reached_ns = MAX(reached_ns, spans[i].to_ns);
  }
  free(spans);
  return gaps_ns;
}
