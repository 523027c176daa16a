// A slot through which a collector takes an object away from the thread that writes to it.
//
// The slot is empty (NULL), holds the object, or is busy. The owner makes it busy for each write,
// and the collector can take only an object that is lying in it.
//
// Invariant: the object is in the slot, with the owner or with the collector, and whoever has it
// sees every earlier write. tests/lockfree/handover.pml checks this.
// Progress: wait-free; each operation is one atomic step. It is the collector who tries again.
// Callers: open and close from the owner and its signal handlers; the rest from one collector.
#ifndef DUNLIN_LOCKFREE_HANDOVER_H
#define DUNLIN_LOCKFREE_HANDOVER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "lockfree/checking.h"

// A busy slot points to itself, which no object does.
typedef _Atomic(void *) handover_slot;

// Gives the owner its object, or NULL if there is none. False, with no need to close, when the
// caller interrupted the owner between open and close.
static inline bool handover_open(handover_slot *slot, void **object) {
  // Acquires the release in handover_take.
  *object = atomic_exchange_explicit(slot, (void *)slot, memory_order_acquire);
  race_window();
  return *object != (void *)slot;
}

static inline void handover_close(handover_slot *slot, void *object) {
  race_window();
  atomic_store_explicit(slot, object, memory_order_release);
}

// What the slot holds, not to be read before it is taken. False when the slot is busy.
static inline bool handover_peek(handover_slot *slot, void **object) {
  *object = atomic_load_explicit(slot, memory_order_relaxed);
  return *object != (void *)slot;
}

// Empties the slot if `object` is lying in it. The owner may have written to it since the peek.
static inline bool handover_take(handover_slot *slot, void *object) {
  race_window();
  // Acquires the release in handover_close.
  return atomic_compare_exchange_strong_explicit(slot, &object, NULL, memory_order_acq_rel,
                                                 memory_order_relaxed);
}

#endif
