// The signal handler that takes CPU samples.
//
// Invariants: it runs with its own signal blocked, so it is never nested; it writes only to its own
// thread's record and to blocks from the pools. It stays installed for the life of the process.
// Progress: bounded, with no lock, allocation, loader call or file write.
#ifndef DUNLIN_AGENT_CPU_HANDLER_H
#define DUNLIN_AGENT_CPU_HANDLER_H

#include "agent/cpu/trigger.h"
#include "agent/source/source.h"

bool handler_install(const struct source_setting *setting);

// Triggers fire a little sooner than the interval, and the ledger drops the spare samples. So they
// drift through the grid, and do not keep step with a program whose own period is the interval.
static inline int64_t handler_period(int64_t interval) {
  return interval - interval * 191 / 10000;
}

// The background thread, each round: lets the handler wake it once more for a new library.
void handler_allow_wake(void);

#endif
