// One thread's counts by key, which another thread takes while the owner keeps counting.
//
// The table is a chain of blocks that the taker takes whole (see handover.h), so the owner counts
// with plain stores, and an idle thread holds no block.
//
// Invariant: each successful add is in exactly one visit.
// Progress: an add is wait-free, and logarithmic in the number of keys. A take never waits.
// Callers: add from the owning thread; take from one thread at a time.
#ifndef DUNLIN_LOCKFREE_COUNT_TABLE_H
#define DUNLIN_LOCKFREE_COUNT_TABLE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lockfree/pool.h"

// The same blocks as a frame table's, so that one pool serves both.
enum { COUNT_TABLE_BLOCK_SIZE = 2048, LONGEST_COUNT_KEY = 128 };

// All zero when empty.
struct count_table {
  _Atomic(void *) current;
};

struct count_key {
  const uint64_t *words;
  size_t size;  // up to LONGEST_COUNT_KEY
};

struct count {
  uint64_t times, sum;
};

enum count_result { COUNT_REFUSED, COUNT_OF_NEW_KEY, COUNT_OF_KNOWN_KEY };

// Counts once more, and adds to the sum. Refused when the pool is empty, or when the call
// interrupted an add to the same table.
enum count_result count_table_add(struct count_table *table, struct pool *blocks,
                                  struct count_key key, uint64_t amount);

// Visits each key and gives the blocks back. False when the owner was in the middle of an add: try
// again later.
bool count_table_take(struct count_table *table, struct pool *blocks,
                      void (*visit)(void *context, struct count_key key, struct count count),
                      void *context);

#endif
