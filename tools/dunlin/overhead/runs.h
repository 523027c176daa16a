// Whole runs of the command, with and without each profiler, in rounds of random order.
#ifndef DUNLIN_TOOLS_DUNLIN_OVERHEAD_RUNS_H
#define DUNLIN_TOOLS_DUNLIN_OVERHEAD_RUNS_H

#include "tools/dunlin/overhead/findings.h"

enum { MOST_PEERS = 8 };

// Fills in the findings, or says why not.
enum status runs_measure(const struct overhead_plan *plan, json_t *findings);

#endif
