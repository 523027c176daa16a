// The spans that one thread is in, outermost first, and the free slots that it keeps at hand.
//
// Invariant: each entry is a handle of this run, and lies around the next. Any of them may
// have ended on another thread, so whoever reads one checks it. That also makes it safe to read the
// list while it changes.
// Progress: every call ends in a bounded number of steps.
// Callers: the nest's thread inside a visit, unless it says otherwise.
#ifndef DUNLIN_AGENT_SPANS_NEST_H
#define DUNLIN_AGENT_SPANS_NEST_H

#include "agent/spans/slot.h"

enum { SLOTS_AT_HAND = 4 };

struct span_nest {
  _Atomic(uint64_t) spans[SPAN_DEPTH];
  _Atomic(void *) home;  // its thread's thread pointer
  _Atomic(uint32_t) depth;
  uint32_t tid;
  uint32_t free_slot, free_count;
  uint64_t virtual_thread;     // whose spans these are; 0 for the thread's own
  uint64_t owner;              // differs from thread to thread, and follows a virtual one
  bool is_cut;                 // there may be more spans around the first
  bool has_left_slots;         // on a board, or to the collector
  struct parked carriers_own;  // while it runs a virtual thread
  // The collector's.
  struct span_tally *removed;
  struct {
    uint32_t id, generation;
    int64_t read_at;
  } group;
};

// Any thread or signal handler. NULL when it has none.
static inline struct span_nest *nest_of(struct span_own *own) {
  // Acquire: pairs with the release where it is made.
  return atomic_load_explicit(&own->nest, memory_order_acquire);
}

// These three are for any thread or signal handler too, and give 0 when no span is open.
uint64_t nest_innermost(struct span_nest *nest);
uint64_t nest_sample(struct span_nest *nest);  // the id of that one
int64_t nest_outermost_start(struct span_nest *nest);

// The last entry, open or not; or 0.
static inline uint64_t nest_top(struct span_nest *nest) {
  uint32_t depth = PEEK(nest->depth);
  return depth ? PEEK(nest->spans[depth - 1]) : 0;
}

// Drops the entries at the top that have ended, and gives the top.
uint64_t nest_tidy(struct span_nest *nest);

// The thread is now in `span`, if that is open, and in those around it.
void nest_become(struct span_nest *nest, uint64_t span);

// Fills the slot's `ancestors` from the open ones among the first `depth` entries.
void nest_note_ancestors(struct span_nest *nest, uint32_t depth, struct span_slot *slot);

// Forgets the outermost entry.
void nest_make_room(struct span_nest *nest);

static inline void nest_push(struct span_nest *nest, uint64_t span) {
  if (UNLIKELY(PEEK(nest->depth) == SPAN_DEPTH)) nest_make_room(nest);
  uint32_t depth = PEEK(nest->depth);
  SHOW(nest->spans[depth], span);
  SHOW(nest->depth, depth + 1);
}

// The thread goes on as `virtual_thread`, or with 0 as itself. Gives the stamp at which that left
// its last carrier, if it is in a span; or else 0.
int64_t nest_switch(struct span_nest *nest, uint64_t virtual_thread);

// A free slot's offset, or 0 when there is none.
static inline uint32_t nest_take_slot(struct span_nest *nest) {
  uint32_t offset = nest->free_slot;
  if (UNLIKELY(!offset)) return span_store_take(&span_store.slots);
  nest->free_slot = slot_at(offset)->next;
  nest->free_count--;
  return offset;
}

// For a slot whose span has ended, with no id and no details.
static inline void nest_keep_slot(struct span_nest *nest, uint32_t offset) {
  if (UNLIKELY(nest->free_count == SLOTS_AT_HAND)) {
    metered_pool_give(&span_store.slots, offset);
    return;
  }
  slot_at(offset)->next = nest->free_slot;
  nest->free_slot = offset;
  nest->free_count++;
}

#endif
