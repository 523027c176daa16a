// Finds the calling thread's carrier, mostly in a list by thread pointer, with no call.
//
// Not _Thread_local: before glibc 2.39 that takes a slow path for good once another library loads.
//
// Invariant: a place in the list belongs to one thread until it exits, and only that thread reads
// the carrier there. A thread whose place is taken uses a pthread key. Progress: wait-free, after a
// thread's registration. Callers: any thread, but not in a signal handler.
#ifndef DUNLIN_AGENT_PROBES_OWN_CARRIER_H
#define DUNLIN_AGENT_PROBES_OWN_CARRIER_H

#include "agent/threads/thread.h"

enum { CARRIER_LIST_BITS = 12 };

extern __attribute__((visibility("hidden"))) struct listed_carrier {
  _Atomic(void *) thread;
  struct carrier *carrier;
} carrier_list[1 << CARRIER_LIST_BITS];

static inline struct listed_carrier *own_place_in_list(void) {
  uint64_t hash = (uintptr_t)__builtin_thread_pointer() * 0x9e3779b97f4a7c15U;
  return &carrier_list[hash >> (64 - CARRIER_LIST_BITS)];
}

static inline bool has_place_in_list(const struct listed_carrier *place) {
  return atomic_load_explicit(&place->thread, memory_order_relaxed) == __builtin_thread_pointer();
}

// NULL when own_carrier must be asked.
static inline struct carrier *own_carrier_if_listed(void) {
  struct listed_carrier *place = own_place_in_list();
  return __builtin_expect(has_place_in_list(place), 1) ? place->carrier : NULL;
}

// Before the next two.
bool own_carrier_prepare(void);

// NULL when the thread can have none.
struct carrier *own_carrier(void);

// These two are not for a thread that has set another.

static inline struct thread *thread_carrying(struct carrier *carrier) {
  return (struct thread *)((char *)carrier - offsetof(struct thread, timing));
}

static inline struct thread *own_thread_record(void) {
  struct carrier *carrier = own_carrier_if_listed();
  if (!carrier) carrier = own_carrier();
  return carrier ? thread_carrying(carrier) : NULL;
}

// Of a thread that has asked for its own. With NULL, it has none.
bool own_carrier_set(struct carrier *carrier);

// The thread is exiting, and has none from now on. At any time.
void own_carrier_leave(void);

#endif
