#include "tools/dunlin/top/vitals.h"

#include "tools/dunlin/query/runs.h"

const enum event_kind top_events[TOP_EVENTS] = {EVENT_CPU,  EVENT_ALLOC, EVENT_TIME,
                                                EVENT_SPAN, EVENT_WALL,  EVENT_LOCK};

int top_page_of(const struct event *event) {
  int page = 0;
  while (page < TOP_EVENTS && top_events[page] != kind_of(event)) page++;
  return page;
}

static double per_second(uint64_t amount, uint64_t ns) {
  return ns > 0 ? (double)amount * (double)NS_PER_SECOND / (double)ns : 0;
}

// Adds a counter's rate of growth from a run's `first` segment to its `last`, if that is known.
static bool add_rate(double *rate, const struct segment *first, const struct segment *last,
                     const char *name) {
  struct reading earliest = segment_earliest_reading(first, name);
  uint64_t latest = run_counter(last, name);
  if (earliest.time_ns == 0 || earliest.time_ns >= last->identity.end_ns || latest < earliest.value)
    return false;
  *rate += per_second(latest - earliest.value, last->identity.end_ns - earliest.time_ns);
  return true;
}

static void add_run(struct vitals *vitals, const struct followed *first,
                    const struct followed *last) {
  const struct segment *segment = last->segment;
  if (vitals->latest == NULL || segment->identity.end_ns > vitals->latest->identity.end_ns)
    vitals->latest = segment;
  vitals->runs++;
  vitals->live_runs += last->is_live;
  vitals->has_losses |= run_has_losses(segment);
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    vitals->is_on[kind] |= run_number(segment, events[kind].interval_property) != 0;
  }
  vitals->has_rates |= add_rate(&vitals->process_ns, first->segment, segment, "process.cpu_ns");
  for (size_t i = 0; cost_counters[i] != NULL; i++) {
    add_rate(&vitals->cost_ns, first->segment, segment, cost_counters[i]);
  }
}

// Rates add up only over runs that went on at the same time, so live ones leave out the others.
static struct vitals measure_runs(const struct feed *feed, bool only_live) {
  struct vitals vitals = {0};
  const struct followed *items = feed->items;
  for (size_t first = 0, end = 0; first < feed->count; first = end) {
    uint64_t run = items[first].segment->identity.run_id;
    while (end < feed->count && items[end].segment->identity.run_id == run) end++;
    const struct followed *last = &items[end - 1];
    if (only_live ? last->is_live : last->segment->identity.end_ns == feed->window.to_ns) {
      add_run(&vitals, &items[first], last);
    }
  }
  return vitals;
}

static uint64_t allocated_in(const struct feed *feed) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < feed->count; i++) {
    segment_rewind(feed->items[i].segment);
    for (struct sample sample; segment_next_sample(feed->items[i].segment, &sample);) {
      if (sample.event == EVENT_ALLOC && sample.time_ns >= feed->window.from_ns) {
        bytes += sample.values[events[EVENT_ALLOC].measure];
      }
    }
  }
  return bytes;
}

struct vitals vitals_measure(const struct feed *feed) {
  struct vitals vitals = measure_runs(feed, true);
  if (vitals.runs == 0) vitals = measure_runs(feed, false);
  vitals.allocated_bytes =
      per_second(allocated_in(feed), feed->window.to_ns - feed->window.from_ns);
  return vitals;
}
