// A queue of events from one producer to one consumer, in rings that come from a pool.
#ifndef DUNLIN_LOCKFREE_RING_H
#define DUNLIN_LOCKFREE_RING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lockfree/pool.h"

// The same as a frame table's, so that one pool serves both.
enum { RING_BLOCK_SIZE = 2048 };

// All zero when empty, and then it holds no block.
struct ring {
  _Atomic(uintptr_t) current;
};

struct ring_event {
  uint64_t time;
  uint64_t subject;  // what the event is about, such as a site
  uint64_t values[2];
};

// The producer only, a signal handler included. Takes another ring when one is full. False when the
// pool is empty, or when the call interrupted a push to the same queue.
bool ring_push(struct ring *ring, struct pool *blocks, const struct ring_event *event);

// The consumer only. Visits the events in order and gives emptied rings back. False when events or
// a ring may remain because the producer was in the middle of a push: try again later.
bool ring_drain(struct ring *ring, struct pool *blocks,
                void (*visit)(void *context, const struct ring_event *event), void *context);

#endif
