// Accounts for a thread's CPU clock in whole intervals, so that no time is counted twice or missed.
//
// A grid of points, one interval apart and at a random phase, lies along the thread's clock. Each
// point that the clock passes is worth one interval, to a sample if one is taken near it and to a
// mark if not. So a thread shorter than the interval counts in full or not at all, and is right on
// average. `credited` is the last point that has been claimed.
//
// Progress: a claim is one compare-and-swap. Whoever loses it gets nothing, and the winner gets the
// time. The thread's handler and the background thread may both claim.
#ifndef DUNLIN_AGENT_CPU_LEDGER_H
#define DUNLIN_AGENT_CPU_LEDGER_H

#include "agent/threads/thread.h"

// Before the thread is sampled. `number` differs from thread to thread.
void ledger_open(struct thread_cpu *cpu, int64_t interval, uint64_t number);

// CPU time from `clock` to the next point.
int64_t ledger_time_to_next(struct thread_cpu *cpu, int64_t clock, int64_t interval);

// Claims the points up to `clock`, and gives their worth.
int64_t ledger_claim(struct thread_cpu *cpu, int64_t clock, int64_t interval);

// The last two are for the background thread. They make the total exact, and not only right on
// average, for a thread that has used more than a few intervals.

// What to record for `claimed` time: the same, less the first point's advance when that falls due.
int64_t ledger_record(struct thread_cpu *cpu, int64_t claimed, int64_t interval);

// What is left to record after the last point, once everything up to `clock` is claimed and
// recorded.
int64_t ledger_remainder(struct thread_cpu *cpu, int64_t clock, int64_t interval);

#endif
