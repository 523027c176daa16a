// Accounts for a thread's CPU clock, so that no time is counted twice or missed.
//
// A grid of points, one interval apart and at a random phase, lies along the thread's clock. Each
// point that the clock passes counts as one sample and is worth the time since the point before. It
// goes to the stack taken nearest to it, or else to a mark. The time after the last point makes the
// total exact. But a thread shorter than the interval gets a whole interval or nothing, since only
// so are its methods right on average.
//
// The handler never reads the clock, because that invites the scheduler to preempt it. Samples are
// placed by counting the trigger's firings, and the clock only bounds that count.
//
// One thread at a time.
#ifndef DUNLIN_AGENT_CPU_LEDGER_H
#define DUNLIN_AGENT_CPU_LEDGER_H

#include "agent/threads/thread.h"

struct cpu_time {
  uint64_t samples;
  uint64_t ns;
};

// Triggers fire a little sooner than the interval, and the spare samples are worth nothing. So they
// drift through the grid, and do not keep step with a program whose own period is the interval.
static inline int64_t ledger_period(int64_t interval) {
  return interval - interval * 191 / 10000;
}

// Counts from `origin` on the clock. `number` differs from thread to thread.
void ledger_open(struct cpu_ledger *ledger, int64_t interval, uint64_t number, int64_t origin);

// CPU time from `clock` until the trigger is next due.
int64_t ledger_time_to_firing(const struct cpu_ledger *ledger, int64_t clock);

// What a sample is worth that stands for `firings`, all of them at or before `clock`.
struct cpu_time ledger_sample(struct cpu_ledger *ledger, uint64_t firings, int64_t clock);

// What the firings are worth that were due by `clock` and never came.
struct cpu_time ledger_missed(struct cpu_ledger *ledger, int64_t clock);

// The nanoseconds left when the thread ends at `clock`, after ledger_missed. On average they are
// what the first point fell short of an interval, so they belong with it.
uint64_t ledger_close(struct cpu_ledger *ledger, int64_t clock);

#endif
