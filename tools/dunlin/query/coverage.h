// How an event was sampled over a range: at which intervals, and when not at all.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_COVERAGE_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_COVERAGE_H

#include "tools/dunlin/query/events.h"
#include "tools/dunlin/query/recording.h"

// Start from zero.
struct coverage {
  uint64_t shortest_interval;  // 0 when the event was off throughout
  uint64_t longest_interval;
  uint64_t off_ns;  // added up over the JVMs that were recording other things
  uint64_t on_ns;   // added up over the JVMs too
  uint64_t notes;
};

void coverage_add(struct coverage *coverage, const struct segment *segment,
                  const struct event *event, struct range range);

static inline bool coverage_is_uneven(const struct coverage *coverage) {
  return coverage->shortest_interval != coverage->longest_interval;
}

// Whether the event was on at any time in the segment.
bool segment_records(const struct segment *segment, const struct event *event);

// The highest in the range. Shorter waits for locks were not recorded.
uint64_t lock_threshold_of(const struct segment *segment, struct range range);

// The part of the recording's range that no segment in scope covers.
uint64_t recording_gaps_ns(const struct recording *recording);

#endif
