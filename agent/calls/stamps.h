// The probes' wall clock, in nanoseconds from an arbitrary start, and how much of it has gone to
// stop-the-world pauses.
//
// Invariant: the paused time is one word, so a reader needs no second look, even during a pause.
// Progress: wait-free.
// Callers: each user calls stamps_start before the rest; the two ends of a pause from one thread at
// a time; the rest from any thread.
#ifndef DUNLIN_AGENT_CALLS_STAMPS_H
#define DUNLIN_AGENT_CALLS_STAMPS_H

#include <stdatomic.h>

#include "agent/calls/cycles_x86_64.h"

extern __attribute__((visibility("hidden"))) struct stamps {
  uint64_t scale;          // nanoseconds in 2^64 cycles; 0 when `clock` is read instead
  int64_t (*clock)(void);  // the monotonic clock
  // Twice the paused time so far. During a pause: twice that less the pause's start, plus one.
  _Atomic(int64_t) pauses;
} stamps;

// The first call chooses the clock, and takes a few milliseconds to measure the cycle counter's
// rate. Others wait for it.
void stamps_start(void);

// What one stamp takes.
int64_t stamps_cost_ns(void);

// From the kernel's current and available clock sources. It drops a counter that differs between
// cores or drifts.
bool stamps_trust_cycles(const char *current, const char *available, bool is_invariant);

static inline int64_t stamps_from_cycles(void) {
  return (int64_t)cycles_scale(cycles_read(), stamps.scale);
}

static inline int64_t stamps_now(void) {
  return __builtin_expect(stamps.scale != 0, 1) ? stamps_from_cycles() : stamps.clock();
}

static inline int64_t stamps_pause_word(void) {
  return atomic_load_explicit(&stamps.pauses, memory_order_relaxed);
}

static inline int64_t stamps_paused_until(int64_t now) {
  int64_t word = stamps_pause_word();
  return (word >> 1) + (word & 1 ? now : 0);
}

void stamps_begin_pause(void);
void stamps_end_pause(void);

#endif
