// How long the CPU quotas of a control group, and of those above it, have held it back.
#ifndef DUNLIN_AGENT_STALLS_THROTTLING_H
#define DUNLIN_AGENT_STALLS_THROTTLING_H

#include <stdint.h>

#include "agent/os/cgroup.h"

struct throttled {
  uint64_t ns, times;
};

enum { MOST_QUOTAS = 4 };

// Set `cgroup` and zero the rest.
struct throttling {
  struct cgroup cgroup;
  struct quota_level {
    size_t level;
    struct throttled seen;
  } quotas[MOST_QUOTAS];
  size_t quota_count;
};

// Looks for levels that have got a quota. They count from now.
void throttling_survey(struct throttling *throttling);

// Since the last call.
struct throttled throttling_take(struct throttling *throttling);

#endif
