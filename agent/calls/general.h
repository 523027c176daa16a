// Entry and exit in every case, for when the quick path in calls.c does not apply. The carrier's
// slot is open, and these close it.
#ifndef DUNLIN_AGENT_CALLS_GENERAL_H
#define DUNLIN_AGENT_CALLS_GENERAL_H

#include "agent/calls/tracker.h"

uint64_t general_enter(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                       uint32_t id);
void general_exit(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                  uint64_t token);

#endif
