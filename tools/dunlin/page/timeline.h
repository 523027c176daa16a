// A page's buckets of time, and the series that are drawn over them.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_TIMELINE_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_TIMELINE_H

#include "tools/dunlin/page/columns.h"
#include "tools/dunlin/query/latency.h"
#include "tools/dunlin/query/moment.h"

enum { SERIES_COUNT = 12 };

struct timeline {
  struct range range;
  uint64_t start_ns, width_ns;
  uint32_t count;
  uint64_t *series[SERIES_COUNT];
  struct latencies requests;  // by bucket
};

struct timeline timeline_create(struct range range);
void timeline_release(struct timeline *timeline);

// The nearest, for a time outside the range.
static inline uint32_t timeline_bucket(const struct timeline *timeline, uint64_t time_ns) {
  if (time_ns <= timeline->start_ns) return 0;
  uint64_t bucket = (time_ns - timeline->start_ns) / timeline->width_ns;
  return bucket < timeline->count ? (uint32_t)bucket : timeline->count - 1;
}

// Passes over an event that has no series.
void timeline_add_sample(struct timeline *timeline, uint32_t bucket, const struct sample *sample);
void timeline_add_requests(struct timeline *timeline, const struct histogram *histogram);

// Once, after the last addition.
void timeline_finish(struct timeline *timeline);

json_t *timeline_describe_time(const struct timeline *timeline, uint32_t step);
json_t *timeline_describe_series(const struct timeline *timeline,
                                 const bool is_recorded[EVENT_KIND_COUNT], struct builder *columns);

#endif
