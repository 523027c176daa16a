// How often wall samples are taken, and what they have cost. Any thread or handler may read the
// pace and add to the counts; the background thread sets the pace.
#ifndef DUNLIN_AGENT_WALL_PACE_H
#define DUNLIN_AGENT_WALL_PACE_H

#include <stdatomic.h>
#include <stdint.h>

// A younger span is never slow. Most requests end sooner, and a sample of each would tell little.
enum { YOUNGEST_SLOW_SPAN_NS = 2000000 };

struct wall_pace {
  _Atomic(int64_t) since;   // when these settings came into force
  _Atomic(int64_t) period;  // the interval, stretched
  _Atomic(uint32_t) stride;
  _Atomic(int64_t) slow_spans_per_second;  // how many may turn slow; above 0
  _Atomic(int64_t) cost_ns;                // in this run
  _Atomic(int64_t) late_ns;  // by which ticks have missed their time, beyond a period each
  _Atomic(uint64_t) lost_stacks;
};

extern struct wall_pace wall_pace;

// For want of memory. Its time goes to a mark.
static inline void pace_count_loss(void) {
  atomic_fetch_add_explicit(&wall_pace.lost_stacks, 1, memory_order_relaxed);
}

// For a walk on an application thread. A very long one mostly means that the thread lost its core.
static inline int64_t pace_count_walk(int64_t ns) {
  enum { LONGEST_WALK_NS = 500000 };
  ns = ns < LONGEST_WALK_NS ? ns : LONGEST_WALK_NS;
  atomic_fetch_add_explicit(&wall_pace.cost_ns, ns, memory_order_relaxed);
  return ns;
}

#endif
