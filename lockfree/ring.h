// A queue of events from one producer to one consumer, in rings that come from a pool.
//
// Each block holds one of ConcurrencyKit's single-producer rings, and a full one links to the next.
// The consumer takes the last ring away too (see handover.h), so an idle thread holds none.
//
// Invariants: each successful push is visited exactly once, in order. A drain visits every push
// that ended before it began, whatever it returns.
// Progress: a push is wait-free. A drain never waits, and ends however fast the producer is.
// Callers: push from the owning thread or its signal handlers; drain from one thread at a time.
#ifndef DUNLIN_LOCKFREE_RING_H
#define DUNLIN_LOCKFREE_RING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lockfree/pool.h"

// The same as a frame table's, so that one pool serves both.
enum { RING_BLOCK_SIZE = 2048 };

struct ring_block;

// All zero when empty, and then it holds no block.
struct ring {
  _Atomic(void *) current;             // the block that the producer writes to
  _Atomic(struct ring_block *) fresh;  // the start of a chain that the consumer has yet to see
  struct ring_block *oldest;           // where the consumer goes on reading
};

struct ring_event {
  uint64_t time;
  uint64_t subject;  // what the event is about, such as a site
  uint64_t values[2];
  uint64_t span;
};

// The producer only, a signal handler included. Takes another ring when one is full. False when the
// pool is empty, or when the call interrupted a push to the same queue.
bool ring_push(struct ring *ring, struct pool *blocks, const struct ring_event *event);

// The consumer only. Visits the events in order and gives emptied rings back. False when events or
// a ring may remain because the producer was in the middle of a push: try again later.
bool ring_drain(struct ring *ring, struct pool *blocks,
                void (*visit)(void *context, const struct ring_event *event), void *context);

#endif
