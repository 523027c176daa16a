// One span, from its beginning until it is recorded or turns out not to be worth that.
//
// A slot's state is one word: its generation, whether it is open, and its id once it has one. A
// handle names a slot and a generation, so it goes stale by itself and nobody need be told.
//
// Invariants: a span ends once, by an exchange on its state, and is numbered only by another such
// exchange or by the collector. So whoever ends it knows whether its id was given out, and then
// leaves the slot to the collector. The same holds while a label or a trace is being written.
// Whoever reads a slot that is not their own looks at the state again afterwards.
//
// A call that only its own thread has the handle of ends with an unlocked exchange, which can undo
// one that another core makes. So another core may only number it. It then waits two microseconds
// and checks that the id stayed, which assumes that the other's store is visible by then. The
// slot's safety does not rest on that: numbering moves no slot, and whoever ends the span decides
// from the state that it replaced. If the store is later still, an id is left without its last
// record: a sample or a child names a span that has none, or a long span stays recorded as open.
//
// Progress: every call ends in a bounded number of steps.
// Callers: any thread inside a visit, unless it says otherwise.
#ifndef DUNLIN_AGENT_SPANS_SLOT_H
#define DUNLIN_AGENT_SPANS_SLOT_H

#include "agent/spans/store.h"

// The low half of a state. The high half has the low bits of the id.
enum {
  SLOT_OPEN = 1 << 0,
  SLOT_NUMBERED = 1 << 1,
  SLOT_DETAILED = 1 << 2,  // it may have labels or a trace, or others may have its handle
  SLOT_FINISHED = 1 << 3,  // it has ended, and is the collector's
  SLOT_ONE_EDITOR = 1 << 4,
  SLOT_EDITORS = 7 << 4,
  SLOT_TENTATIVE = 1 << 7,  // its id is used only if it lasts until `owed_from`
  SLOT_ONE_GENERATION = 1 << 8,
};

// A handle's low half is the state that its span began with. Its top three bits are clear.
enum { HANDLE_INDEX_SHIFT = 32, HANDLE_SESSION_SHIFT = HANDLE_INDEX_SHIFT + SPAN_INDEX_BITS };

enum span_kind {
  SPAN_OF_API,
  SPAN_OF_METHOD,
  SPAN_SET_ASIDE,  // a constructor's, while its `super(…)` runs
};

// For the collector's own use. It is all zero for each new span.
struct span_note {
  int64_t due_age;
  int64_t paused_before;
  uint32_t generation;  // of the recording, when it was last written
  uint32_t life;
};

enum { SLOT_ANCESTORS = 4 };

struct span_slot {
  _Atomic(uint64_t) state;
  _Atomic(int64_t) start;  // a stamp
  _Atomic(uint64_t) parent;
  _Atomic(uint64_t) owner;   // of a method's span; as in struct span_nest
  _Atomic(uint64_t) cargo;   // what its exit gives back
  _Atomic(uintptr_t) place;  // on the thread's stack, or 0
  _Atomic(uint32_t) tid;     // where it began, and then where it ended
  _Atomic(uint16_t) name, kind;
  uint32_t next;  // in its holder's list

  _Atomic(int64_t) duration;
  _Atomic(int64_t) owed_from;   // a stamp, or 0
  atomic_bool is_cut_short;     // its end was never seen
  _Atomic(uint64_t) parent_id;  // the low bits, above the state that this span began with
  _Atomic(uint16_t) labels[SPAN_LABELS];
  _Atomic(uint32_t) trace_version;  // odd while it is being written
  _Atomic(uint64_t) id_in_trace;
  _Atomic(uint64_t) trace[SPAN_TRACE_BYTES / sizeof(uint64_t)];
  // For when its parent ends first: the nearest around that, and last the outermost. A call has
  // them only with SLOT_DETAILED.
  _Atomic(uint64_t) ancestors[SLOT_ANCESTORS];
  struct span_note note;
};

// For the fields that are read as their slot is used again. Each release pairs with the acquire, so
// that a reader who saw a later span's value then sees that the state has changed.
#define SHOW(field, value) atomic_store_explicit(&(field), value, memory_order_release)
#define SEE(field) atomic_load_explicit(&(field), memory_order_acquire)

static inline struct span_slot *slot_at(uint32_t offset) {
  return (struct span_slot *)metered_pool_at(&span_store.slots, offset);
}

static inline uint32_t slot_offset(const struct span_slot *slot) {
  return metered_pool_offset(&span_store.slots, slot);
}

static inline uint32_t handle_offset(uint64_t span) {
  return (uint32_t)(span >> HANDLE_INDEX_SHIFT) % (1U << SPAN_INDEX_BITS) * SPAN_BLOCK_SIZE;
}

// Handle 0 names a slot too, which is never used.
static inline struct span_slot *slot_of(uint64_t span) {
  return slot_at(handle_offset(span));
}

static inline uint32_t state_life(uint64_t state) {
  return ((uint32_t)state & -(uint32_t)SLOT_ONE_GENERATION) | SLOT_OPEN;
}

static inline uint64_t handle_of(uint32_t offset, uint64_t state) {
  return (uint64_t)span_store.last_session << HANDLE_SESSION_SHIFT |
         (uint64_t)(offset / SPAN_BLOCK_SIZE) << HANDLE_INDEX_SHIFT | state_life(state);
}

static inline bool state_is_open(uint64_t state, uint64_t span) {
  return state & SLOT_OPEN && state_life(state) == (uint32_t)span;
}

// In a signal handler too.
static inline bool span_is_open(uint64_t span) {
  return state_is_open(SEE(slot_of(span)->state), span);
}

// Gives the state of a span that is to begin there.
HOT uint32_t slot_fill(struct span_slot *slot, uint32_t tid, uint32_t name, enum span_kind kind,
                       uint64_t parent) {
  SHOW(slot->parent, parent);
  SHOW(slot->tid, tid);
  SHOW(slot->name, (uint16_t)name);
  SHOW(slot->kind, (uint16_t)kind);
  return state_life(PEEK(slot->state) + SLOT_ONE_GENERATION);
}

// For a handle from outside, which may be anything.
bool span_is_of_this_run(uint64_t span);

// The nearest open span around it that is known, or 0. It holds if `span` is open afterwards.
uint64_t span_around(uint64_t span);

// Gives the id of an open span, after numbering it and those around it if need be. If it has just
// ended, the id of the nearest around it, or 0. For a thread that is in it, in a signal handler
// too.
uint64_t span_number(uint64_t span);

// The same, but each of them is owed a record only if it ends at the stamp `until` or later.
uint64_t span_number_tentatively(uint64_t span, int64_t until);

// span_number for any thread. A new id takes two microseconds.
uint64_t span_number_from_afar(uint64_t span);

// The id in a state that has SLOT_NUMBERED, or in `parent_id`.
uint64_t span_id_in(uint64_t word);

// Ends it, and gives the state that it had. 0 when it was not open. The slot is then the caller's.
uint64_t span_close(uint64_t span);

static inline bool state_needs_collector(uint64_t state) {
  return state & (SLOT_NUMBERED | SLOT_EDITORS);
}

// These are for the holder of a slot whose span has ended.

// Takes back a tentative id that is not owed at the stamp `end`. Gives the state then.
uint64_t slot_settle_id(struct span_slot *slot, uint64_t state, int64_t end);

// Notes its parent's id while that can be had. With `insists`, an open parent is numbered.
void slot_link_parent(struct span_slot *slot, bool insists);
void slot_give_to_collector(struct span_slot *slot);
void slot_clear_details(struct span_slot *slot);
void slot_free(struct span_slot *slot);

// 0 when it is not known.
uint64_t slot_parent_id(struct span_slot *slot, uint64_t state);

#endif
