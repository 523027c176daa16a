// Turns the threads' tables into samples and histograms, less the probes' cost. For the background
// thread.
#ifndef DUNLIN_AGENT_PROBES_HARVEST_H
#define DUNLIN_AGENT_PROBES_HARVEST_H

#include "agent/calls/tracker.h"
#include "agent/probes/calibration.h"
#include "agent/threads/thread.h"

struct harvest_totals {
  uint64_t calls, calls_in_overflow, nodes;
  uint64_t counts[CALL_COUNTS];
  uint32_t peak_depth;
  int64_t cost_ns;
};

struct harvest {
  struct tracker *tracker;
  struct calibration calibration;
  struct harvest_totals totals;
};

// Destroys the table, which may be NULL. Without a thread, it is that of the virtual threads.
void harvest_table(struct harvest *harvest, struct call_table *table, struct thread *thread);

// What had no table.
void harvest_strays(struct harvest *harvest);

#endif
