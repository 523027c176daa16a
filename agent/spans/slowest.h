// Keeps the slowest spans of each name, from one collection to the next.
//
// A name has a board, whose places hold ended spans in their slots, and a bar: the least duration
// that can still win a place. Most spans only read the bar. Of N, about PLACES * ln(N / PLACES)
// pass it. Nothing is carried over a collection, so no change of pace can hide a span.
//
// Invariants: a slot on a board belongs to whoever exchanges it away. A span leaves a board, or is
// refused, only when all its places hold spans at least as slow. A bar holds the number of its
// collection, so that it is not raised from what an earlier board held.
// Progress: every call ends in a bounded number of steps.
// Callers: offer from any thread inside a visit; collect from one thread at a time.
#ifndef DUNLIN_AGENT_SPANS_SLOWEST_H
#define DUNLIN_AGENT_SPANS_SLOWEST_H

#include "agent/spans/slot.h"

static inline bool slowest_may_want(uint32_t name, uint64_t ns) {
  return ns >= PEEK(span_store.names[name].bar) >> SPAN_INDEX_BITS;
}

// Takes the slot of a span that has ended. Gives back that one, another or none.
struct span_slot *slowest_offer(struct span_slot *slot);

// Empties the boards. Gives the offset of their first slot, or 0; `next` leads to the others.
uint32_t slowest_collect(void);

#endif
