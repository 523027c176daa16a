// Everything behind `/metrics` (docs/metrics.md). One thread at a time.
#ifndef DUNLIN_TOOLS_DUNLIN_METRICS_METRICS_H
#define DUNLIN_TOOLS_DUNLIN_METRICS_METRICS_H

#include <stdio.h>

#include "tools/dunlin/follow/roster.h"
#include "tools/dunlin/query/scope.h"

struct metrics;

// `served` must outlive it. Its jvms, services and labels choose the runs.
struct metrics *metrics_create(const struct scope *served);

// Replaces the clock, which gives nanoseconds since the Unix epoch.
void metrics_set_clock(struct metrics *metrics, uint64_t (*now_ns)(void));

// Does a few milliseconds of work, or one segment. True while there is more to do at once.
// Otherwise call it each second, and before a scrape. The roster may change between calls.
bool metrics_follow(struct metrics *metrics, const struct roster *roster);

// In Prometheus's text format 0.0.4. Only when metrics_follow has returned false.
void metrics_write(struct metrics *metrics, FILE *out);

void metrics_free(struct metrics *metrics);

#endif
