#include "tools/dunlin/page/timeline.h"

#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "tools/dunlin/support/human.h"

enum { MOST_BUCKETS = 1500, LONGEST_SHORT_SECONDS = 20 };

enum { LONGEST_PAUSE = 8, FIRST_QUANTILE };

// Those before LONGEST_PAUSE are sums of a value, and those after it are quantiles.
static const struct {
  const char *name;
  enum event_kind event;
  int value;
} kinds[SERIES_COUNT] = {
    {"cpuNs", EVENT_CPU, 1},
    {"allocatedBytes", EVENT_ALLOC, ALLOC_BYTES},
    {"requests", EVENT_SPAN, SPAN_COUNT},
    {"safepointNs", EVENT_STALL, STALL_SAFEPOINT_NS},
    {"runQueueNs", EVENT_STALL, STALL_RUN_QUEUE_NS},
    {"throttledNs", EVENT_STALL, STALL_THROTTLED_NS},
    {"pauses", EVENT_GC, GC_PAUSES},
    {"pauseNs", EVENT_GC, GC_NS},
    [LONGEST_PAUSE] = {"longestPauseNs", EVENT_GC, GC_NS},
    {"requestP50Ns", EVENT_SPAN, QUANTILE_MEDIAN},
    {"requestP99Ns", EVENT_SPAN, QUANTILE_P99},
    {"requestMaxNs", EVENT_SPAN, QUANTILE_MAX},
};

// Much is counted once a second, so only a short range gets narrower buckets.
static uint64_t width_for(uint64_t length_ns) {
  static const uint64_t seconds[] = {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600};
  if (length_ns < LONGEST_SHORT_SECONDS * NS_PER_SECOND) return 100 * NS_PER_MS;
  uint64_t width_ns = NS_PER_SECOND;
  for (size_t i = 1; length_ns / width_ns > MOST_BUCKETS; i++) {
    width_ns = i < sizeof seconds / sizeof *seconds ? seconds[i] * NS_PER_SECOND : 2 * width_ns;
  }
  return width_ns;
}

struct timeline timeline_create(struct range range) {
  range.to_ns = MAX(range.from_ns, range.to_ns);
  struct timeline timeline = {range, .width_ns = width_for(range.to_ns - range.from_ns),
                              .requests = latencies_create()};
  timeline.start_ns = range.from_ns - range.from_ns % timeline.width_ns;
  timeline.count =
      (uint32_t)((MAX(range.to_ns - timeline.start_ns, 1) - 1) / timeline.width_ns + 1);
  for (int i = 0; i < SERIES_COUNT; i++) {
    timeline.series[i] = allocate(timeline.count, sizeof(uint64_t));
  }
  return timeline;
}

void timeline_release(struct timeline *timeline) {
  for (int i = 0; i < SERIES_COUNT; i++) free(timeline->series[i]);
  latencies_release(&timeline->requests);
}

void timeline_add_sample(struct timeline *timeline, uint32_t bucket, const struct sample *sample) {
  for (int i = 0; i < LONGEST_PAUSE; i++) {
    if (kinds[i].event == sample->event)
      timeline->series[i][bucket] += sample->values[kinds[i].value];
  }
  if (sample->event != EVENT_GC) return;
  // Of pauses that were not told apart, only the mean is known.
  uint64_t *longest = &timeline->series[LONGEST_PAUSE][bucket];
  *longest = MAX(*longest, sample->values[GC_NS] / MAX(sample->values[GC_PAUSES], 1));
}

void timeline_add_requests(struct timeline *timeline, const struct histogram *histogram) {
  latencies_add(&timeline->requests, timeline_bucket(timeline, histogram->time_ns), 0, histogram);
}

void timeline_finish(struct timeline *timeline) {
  latencies_finish(&timeline->requests);
  for (uint32_t bucket = 0; bucket < timeline->count; bucket++) {
    const struct latency *latency = latencies_find(&timeline->requests, bucket, 0);
    for (int i = FIRST_QUANTILE; latency != NULL && i < SERIES_COUNT; i++) {
      timeline->series[i][bucket] = latency->ns[kinds[i].value];
    }
  }
}

static json_t *in_ms(uint64_t ns) {
  return json_from_count(ns / NS_PER_MS);
}

json_t *timeline_describe_time(const struct timeline *timeline, uint32_t step) {
  struct tm local = {.tm_zone = "UTC"};
  localtime_r(&(time_t){(time_t)(timeline->range.from_ns / NS_PER_SECOND)}, &local);
  return json_pack("{so so so si so so si si}", "fromMs", in_ms(timeline->range.from_ns), "toMs",
                   in_ms(timeline->range.to_ns), "zone", json_from_text(text_of(local.tm_zone)),
                   "zoneMinutes", (int)(local.tm_gmtoff / 60), "startMs", in_ms(timeline->start_ns),
                   "widthMs", in_ms(timeline->width_ns), "count", (int)timeline->count, "step",
                   (int)step);
}

json_t *timeline_describe_series(const struct timeline *timeline,
                                 const bool is_recorded[EVENT_KIND_COUNT],
                                 struct builder *columns) {
  json_t *all = json_object();
  for (int i = 0; i < SERIES_COUNT; i++) {
    if (!is_recorded[kinds[i].event]) continue;
    struct column column = column_begin(columns, COLUMN_AMOUNTS);
    for (uint32_t at = 0; at < timeline->count; at++) column_add(&column, timeline->series[i][at]);
    json_object_set_new(all, kinds[i].name, column_describe(&column));
  }
  return all;
}
