// All that spans share, from their first use in a run to its end. Nothing here knows the JVM.
//
// Invariant: a thread looks at `session` first, inside a visit to its struct span_own, and touches
// none of the pools while that is 0. So once it is 0 and those visits have ended, they can be
// freed. Samplers make no visit: they must be kept out by other means. Progress: nothing here
// waits. Callers: one thread at a time, unless it says otherwise.
#ifndef DUNLIN_AGENT_SPANS_STORE_H
#define DUNLIN_AGENT_SPANS_STORE_H

#include <stdalign.h>

#include "agent/calls/shorthand.h"
#include "agent/os/doorbell.h"
#include "agent/spans/limits.h"
#include "agent/spans/own.h"
#include "agent/spans/parking.h"
#include "lockfree/metered_pool.h"

enum { SPAN_BLOCK_SIZE = 256, SPAN_SESSION_BITS = 11, SPAN_INDEX_BITS = 18 };

// A name is SPAN_OVERFLOW, one of the API's, or a method.
enum {
  FIRST_METHOD_NAME = SPAN_OVERFLOW + 1 + SPAN_NAMES,
  SPAN_NAME_COUNT = FIRST_METHOD_NAME + SPAN_METHODS,
  SPAN_NAME_BITS = 13,
};

enum span_loss { LOST_SPANS, LOST_LABELS, LOST_MOVES, SPAN_LOSSES };

struct span_name {
  _Atomic(uint64_t) bar;       // see slowest.h
  _Atomic(uint32_t) board;     // likewise
  _Atomic(uint32_t) timed_id;  // of a method that is timed as well
};

struct span_setting {
  struct quota *whole;         // that the memory is paid from as it fills
  struct doorbell *collector;  // rung when a pool is full; may be NULL
  // Runs on a thread when it first has to do with a span, and again after its tally was taken.
  void (*on_activity)(struct span_own *own);
};

extern __attribute__((visibility("hidden"))) struct span_store {
  _Atomic(uint32_t) session;  // 0 while closed
  uint32_t last_session;
  _Atomic(uint32_t) places;  // on each board
  struct span_setting setting;
  struct metered_pool slots;
  struct metered_pool nests;   // apart, as a sampler may still read one whose thread has ended
  struct metered_pool blocks;  // for tallies and boards
  struct parking parking;

  alignas(64) struct quota quota;
  _Atomic(uint64_t) last_id;
  _Atomic(uint64_t) losses[SPAN_LOSSES];
  _Atomic(uint32_t) names_end;  // no board lies past it
  atomic_bool has_rung;

  alignas(64) struct span_name names[SPAN_NAME_COUNT];
} span_store;

// False, with nothing held, when there is no memory.
bool span_store_reserve(const struct span_setting *setting);

// After span_own_forget for each thread.
void span_store_release(void);

void span_store_open(void);

// To be followed by light_barrier, and by a wait for each thread's visit.
void span_store_close(void);

// The rest is for any thread.

static inline uint32_t span_session(void) {
  // Acquire: pairs with the release in span_store_open.
  return atomic_load_explicit(&span_store.session, memory_order_acquire);
}

static inline void span_count_loss(enum span_loss loss) {
  atomic_fetch_add_explicit(&span_store.losses[loss], 1, memory_order_relaxed);
}

static inline void *span_block_at(uint32_t offset) {
  return metered_pool_at(&span_store.blocks, offset);
}

// From any pool. 0 when it is full.
uint32_t span_store_take(struct metered_pool *pool);

// Zeroed, or NULL.
void *span_block_take(void);
void span_block_give(void *block);

#endif
