// Turns waits into samples, equal ones merged. For the background thread, while waits has memory.
#ifndef DUNLIN_AGENT_LOCKS_REPORTING_H
#define DUNLIN_AGENT_LOCKS_REPORTING_H

#include "agent/locks/waits.h"

void lock_reporting_set_threshold(int64_t threshold);

// As waits_collect.
struct wait_totals lock_reporting_collect(int64_t now, int64_t begun_by);

#endif
