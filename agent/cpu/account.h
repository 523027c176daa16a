// Records one thread's CPU time: its samples, and marks for the rest, as its ledger values them.
// For the background thread, but for account_open.
#ifndef DUNLIN_AGENT_CPU_ACCOUNT_H
#define DUNLIN_AGENT_CPU_ACCOUNT_H

#include "agent/cpu/ledger.h"
#include "lockfree/pool.h"

// How often samples are taken, as one word: the interval that the user chose, times a stretch that
// each sample then counts for. 0 is off.
static inline uint64_t pace_of(uint64_t interval_ns, uint32_t stretch) {
  return interval_ns ? interval_ns << 16 | stretch : 0;
}

// NULL when no run is recording.
void account_use_blocks(struct pool *pool);

// By whoever adds the thread, or later by the background thread. Counts from `origin` on its clock,
// which is now at `clock`.
void account_open(struct thread *thread, uint64_t pace, int64_t origin, int64_t clock);

// False when the thread's handler is running.
bool account_take_samples(struct thread *thread);

// Marks the firings that were due well before `clock` and never came. True when there were any.
bool account_mark_missed(struct thread *thread, int64_t clock);

void account_close(struct thread *thread, int64_t clock);

// For a thread that died unwatched, the best that is known is its last sample or sweep.
int64_t account_latest_clock(struct thread *thread);

// Marks whole intervals of time that belongs to no known thread, and gives how much it marked.
int64_t account_mark_strays(uint64_t pace, int64_t ns);

#endif
