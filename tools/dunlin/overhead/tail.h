// The change in the 99th percentile of durations. Pairs of windows are dealt out to groups, and the
// interval comes from leaving out each group in turn. Pure functions.
#ifndef DUNLIN_TOOLS_DUNLIN_OVERHEAD_TAIL_H
#define DUNLIN_TOOLS_DUNLIN_OVERHEAD_TAIL_H

#include <stdint.h>

#include "lockfree/log_buckets.h"
#include "tools/dunlin/overhead/estimate.h"

enum { TAIL_GROUPS = 20, FEWEST_TAIL_CALLS = 1000 };

// Start from zero.
struct tail {
  uint64_t counts[TAIL_GROUPS][SIDES][LOG_BUCKETS];
  size_t pairs;
};

void tail_add_pair(struct tail *tail, const uint64_t *const counts[SIDES]);

// In nanoseconds. Unknown while a side has fewer than FEWEST_TAIL_CALLS.
struct estimate tail_change(const struct tail *tail);

#endif
