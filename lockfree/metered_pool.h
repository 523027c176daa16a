// A pool that may hold very many blocks, and grows only as far as a shared quota lets it. Blocks
// are known by 32-bit offsets, which are never 0.
//
// Invariants: those of pool.h, and no block is touched that the quota has not paid for.
// Progress: wait-free. A take starts where the last one ended or a lower block was given back, so
// it is quick when the pool is crowded, and when it is full. A race may hide a free block from it
// until the next metered_pool_rewind.
// Callers: init and release with no other call running; the rest from any number of threads.
#ifndef DUNLIN_LOCKFREE_METERED_POOL_H
#define DUNLIN_LOCKFREE_METERED_POOL_H

#include <stdint.h>

#include "lockfree/pool.h"
#include "lockfree/quota.h"

struct metered_pool {
  char *base;  // offsets count from here
  size_t block_size;
  struct pool *pool;
  struct quota *quota;
  size_t to_leave;  // of the quota, for its other users; set it before the first take
  atomic_size_t paid_for;
  atomic_size_t first_free;
};

// `block_size` is a power of two from 64. It never grows past `memory`, or 2 GiB. Its first few
// blocks are paid for at once, so that no other user of the quota can starve it. Release it
// whatever the result.
bool metered_pool_init(struct metered_pool *metered, size_t block_size, size_t memory,
                       struct quota *quota);
void metered_pool_release(struct metered_pool *metered);

// 0 when no block is to be had.
uint32_t metered_pool_take(struct metered_pool *metered);
void metered_pool_give(struct metered_pool *metered, uint32_t offset);
void metered_pool_rewind(struct metered_pool *metered);

// How many blocks it could come to, if the quota's other users took no more.
size_t metered_pool_reach(const struct metered_pool *metered);

// Every block that was ever taken lies below this offset.
uint32_t metered_pool_end(const struct metered_pool *metered);

static inline void *metered_pool_at(const struct metered_pool *metered, uint32_t offset) {
  return metered->base + offset;
}

static inline uint32_t metered_pool_offset(const struct metered_pool *metered, const void *inside) {
  return (uint32_t)((const char *)inside - metered->base);
}

#endif
