// How the JVMs of a feed fared over its window.
#ifndef DUNLIN_TOOLS_DUNLIN_TOP_VITALS_H
#define DUNLIN_TOOLS_DUNLIN_TOP_VITALS_H

#include "tools/dunlin/top/feed.h"

// The events that `top` has a page for, in order. Those after the first two show only while on.
enum { TOP_EVENTS = 6, CONSTANT_TOP_EVENTS = 2 };
extern const enum event_kind top_events[TOP_EVENTS];

// TOP_EVENTS for an event that has none.
int top_page_of(const struct event *event);

struct vitals {
  const struct segment *latest;  // holds until the feed changes; NULL when it is empty
  size_t runs;
  size_t live_runs;
  bool is_on[EVENT_KIND_COUNT];  // now, in any JVM
  bool has_losses;

  // For each second. The first two are known only once a run has written twice.
  bool has_rates;
  double process_ns;
  double cost_ns;
  double allocated_bytes;
};

struct vitals vitals_measure(const struct feed *feed);

#endif
