// Lets the collector count the time of calls that are still running, with no help from their
// thread.
//
// The time since a stack's latest probe belongs to its top frame. The collector claims that time
// when it is long, by writing the number of its round into the stack. A probe that finds a long
// time has passed exchanges that word, and counts only from the round. So a quick probe needs no
// atomic step.
//
// Invariant: each moment is counted once. A claim succeeds only if the word is as it was before the
// stack was read, and the owner never writes the same word twice. A probe that skips the exchange
// had opened the stack a whole CLAIM_AFTER before the claim's round, so the collector sees that.
// Progress: wait-free on both sides. A claim that fails leaves the time to the owner.
// Callers: running_take_back from a stack's owner; the rest from the collector.
#ifndef DUNLIN_AGENT_CALLS_RUNNING_H
#define DUNLIN_AGENT_CALLS_RUNNING_H

#include "agent/calls/tracker.h"

enum { CLAIM_AFTER = 1000000 };

// Moves the stack's stamps up to what has been claimed.
void running_take_back(struct tracker *tracker, struct shadow_stack *stack);

struct claim_round {
  struct tracker *tracker;
  uint32_t *path;  // room for the depth limit
  bool is_last;    // no probe will run again, so short times are claimed too
};

void running_begin_round(const struct claim_round *round);

// Each gives a table of what it claimed, or NULL. `cpu_clock` is the carrier's, read after the
// round began, or 0.
struct call_table *running_claim_carrier(const struct claim_round *round, struct carrier *carrier,
                                         int64_t cpu_clock);
struct call_table *running_claim_virtual(const struct claim_round *round);

#endif
