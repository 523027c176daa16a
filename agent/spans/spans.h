// Spans as a source: opens their store at its first use in a run, and collects from it.
#ifndef DUNLIN_AGENT_SPANS_SPANS_H
#define DUNLIN_AGENT_SPANS_SPANS_H

#include "agent/source/source.h"

extern const struct source spans_source;

// For the background thread: how many have ended in this run, as of the latest flush.
uint64_t spans_counted(void);

// For the background thread: writes the histograms without waiting for a flush. Gives the monotonic
// time up to which they reach.
int64_t spans_count_now(void);

// For the rest of agent/spans. These two take a lock, and the first call takes about 3 ms.

// Opens the store for this run. False when there is no memory for it.
bool spans_open_for_methods(void);

// Opens it for this run, if there is one, and for each later one.
bool spans_open_for_api(void);

// Set when the API has begun a span in this run.
extern __attribute__((visibility("hidden"))) atomic_bool spans_api_is_used;

#endif
