// Like handover.h, for an owner that writes too often to afford an atomic exchange. The owner only
// marks its visits with plain stores. The collector pays instead: it empties the slot, has the
// kernel run a fence on every core, and has the object once the owner is seen between two visits.
//
// Invariant: a visit that may use what the collector removed, or that missed any other store which
// the collector made before its barrier, has ended by the time light_has_left says so, and its
// writes are then visible. tests/lockfree/light_handover.pml checks this with store buffers.
// Progress: wait-free. It is the collector who tries again.
// Callers: open, close, object and put from the owner, never nested and not in a signal handler;
// the rest from one collector.
#ifndef DUNLIN_LOCKFREE_LIGHT_HANDOVER_H
#define DUNLIN_LOCKFREE_LIGHT_HANDOVER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lockfree/checking.h"

// All zero when empty.
struct light_slot {
  _Atomic(void *) object;
  _Atomic(uint32_t) visits;  // odd during one
  uint32_t noted;            // the collector's
};

// Set where the kernel offers no barrier, so that each owner must fence for itself.
extern __attribute__((visibility("hidden"))) atomic_bool light_owners_fence;

static inline void light_step(struct light_slot *slot, memory_order order) {
  uint32_t visits = atomic_load_explicit(&slot->visits, memory_order_relaxed);
  atomic_store_explicit(&slot->visits, visits + 1, order);
}

static inline void light_open(struct light_slot *slot) {
  // Release: a collector that missed light_close acquires this instead, in light_has_left.
  light_step(slot, memory_order_release);
  if (__builtin_expect(atomic_load_explicit(&light_owners_fence, memory_order_relaxed), 0)) {
    atomic_thread_fence(memory_order_seq_cst);
  }
  atomic_signal_fence(memory_order_seq_cst);
  race_window();
}

// NULL when there is none, or it was removed.
static inline void *light_object(struct light_slot *slot) {
  return atomic_load_explicit(&slot->object, memory_order_relaxed);
}

// After light_object gave NULL.
static inline void light_put(struct light_slot *slot, void *object) {
  atomic_store_explicit(&slot->object, object, memory_order_relaxed);
}

static inline void light_close(struct light_slot *slot) {
  race_window();
  // Release: pairs with the acquire in light_has_left.
  light_step(slot, memory_order_release);
}

// Before any owner's first visit. The first call may take tens of milliseconds.
void light_prepare(void);

// The steps of taking, in order. One barrier serves any number of slots.

// The object is not to be touched yet.
static inline void *light_remove(struct light_slot *slot) {
  return atomic_exchange_explicit(&slot->object, NULL, memory_order_relaxed);
}

void light_barrier(void);

static inline void light_note(struct light_slot *slot) {
  slot->noted = atomic_load_explicit(&slot->visits, memory_order_relaxed);
}

static inline bool light_has_left(struct light_slot *slot) {
  // Acquire: pairs with the releases in light_close and light_open.
  uint32_t visits = atomic_load_explicit(&slot->visits, memory_order_acquire);
  return visits % 2 == 0 || visits != slot->noted;
}

#endif
