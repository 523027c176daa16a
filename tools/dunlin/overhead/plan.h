// What `dunlin overhead` was asked to measure.
#ifndef DUNLIN_TOOLS_DUNLIN_OVERHEAD_PLAN_H
#define DUNLIN_TOOLS_DUNLIN_OVERHEAD_PLAN_H

#include "tools/dunlin/live/arguments.h"
#include "tools/dunlin/query/pattern.h"
#include "tools/dunlin/support/human.h"

struct overhead_plan {
  char **command;
  struct settings settings;          // the agent's options, whose `out` is `recording`
  char progress[PATTERN_LIST_SIZE];  // empty for whole runs
  struct patterns peers;             // the JVM flags of each
  uint64_t duration_ns;
  uint64_t warm_up_ns;  // UINT64_MAX when not given
  uint64_t window_ns;   // 0 when not given

  int64_t start_ns;  // on the monotonic clock
  char *recording;   // neither exists at first, and both are deleted afterwards
  char *log;
};

static inline int64_t plan_deadline(const struct overhead_plan *plan) {
  return plan->start_ns + (int64_t)plan->duration_ns;
}

#endif
