// What each probe does. See agent/bytecode/probe_class.h for where they stand.
//
// Invariants: the time between two probes of a thread goes to the frame that was on top, so self
// times add up to the whole. A call is counted as it begins. Its token says how deep its frame
// lies, so any exit or catch first ends the calls above it, whose exits were missed. Progress:
// wait-free, with no atomic read-modify-write on the usual path. Only a new table, or a change of
// virtual thread, takes time in proportion to the stack's depth. Callers: a carrier's own thread,
// never nested. `virtual_thread` is the id of the one that it is running, or 0.
#ifndef DUNLIN_AGENT_CALLS_CALLS_H
#define DUNLIN_AGENT_CALLS_CALLS_H

#include "agent/calls/tracker.h"

// The token is 0 for a call that has no frame. The other probes ignore it, and any from an earlier
// session.
uint64_t calls_enter(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                     uint32_t id);
void calls_exit(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                uint64_t token);
void calls_thrown(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                  uint64_t token);
void calls_delegating(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                      uint64_t token);
void calls_resumed(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                   uint64_t token);

// Counts a call on a thread that has no carrier. Any thread.
void calls_enter_as_stranger(struct tracker *tracker, uint32_t id);

// The carrier stops running `virtual_thread`, or with 0 starts running one. Its CPU time so far
// goes to the one that it leaves.
void calls_switch(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread);

#endif
