// One thread's stacks and their samples, merged by another thread while the owner keeps writing.
//
// The table is a chain of blocks that the merger takes whole (see handover.h). The next add starts
// a new chain, so an idle thread holds none.
//
// Invariants: each successful add is visited by exactly one merge, in order. A stack that repeats
// between two merges is stored and visited once, unless hundreds of others came in between.
// Progress: an add is wait-free and linear in its stack. A merge never waits for the owner.
// Callers: add from the owning thread or its signal handlers; merge from one thread at a time.
#ifndef DUNLIN_LOCKFREE_FRAME_TABLE_H
#define DUNLIN_LOCKFREE_FRAME_TABLE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lockfree/pool.h"

enum { FRAME_TABLE_BLOCK_SIZE = 2048 };

// All zero when empty, and then it holds no block.
struct frame_table {
  _Atomic(void *) current;
};

struct frame_sample {
  uint64_t time;
  uint64_t span;
  uint32_t count;
  uint32_t kind;
};

// The owner only, a signal handler included, but never nested. A stack may span blocks. False,
// with nothing added, when the pool is empty.
bool frame_table_add(struct frame_table *table, struct pool *blocks, const uint64_t *frames,
                     size_t frame_count, const struct frame_sample *sample);

struct frame_table_visitor {
  // Turns a stack into an id, which the samples with that stack then carry.
  uint32_t (*stack)(void *context, const uint64_t *frames, size_t frame_count);
  void (*sample)(void *context, uint32_t stack, const struct frame_sample *sample);
  void *context;
  uint64_t *scratch;  // room for the longest stack ever added
};

// One merging thread. Takes all that was added, visits it and gives the blocks back. False when the
// owner was in the middle of an add: try again later.
bool frame_table_merge(struct frame_table *table, struct pool *blocks,
                       const struct frame_table_visitor *visitor);

#endif
