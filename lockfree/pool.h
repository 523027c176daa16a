// A bounded pool of equal blocks.
//
// Invariants: a block has at most one holder, who sees all that its earlier holders wrote. The
// pool itself never touches a block.
// Progress: wait-free. A take reads the bitmap once, so it may miss a block that is given back
// behind it, but it fails only if it saw every block in use.
// Callers: create and destroy outside signal handlers, with no other call running; the rest from
// any number of threads and handlers at once.
#ifndef DUNLIN_LOCKFREE_POOL_H
#define DUNLIN_LOCKFREE_POOL_H

#include <stddef.h>

struct pool;

// Reserves the blocks without touching them. Blocks are 64-byte aligned and start zeroed.
// NULL on failure.
struct pool *pool_create(size_t block_size, size_t block_count);
void pool_destroy(struct pool *pool);

// The rest may run anywhere, a signal handler included, in a bounded number of steps.

// Prefers low blocks, so that few pages become resident. NULL when none is free.
// A block keeps the contents that it was given back with.
void *pool_take(struct pool *pool);
void pool_give(struct pool *pool, void *block);

// Looks only at the indexes from about `from` to just below `to`.
void *pool_take_between(struct pool *pool, size_t from, size_t to);

size_t pool_index(const struct pool *pool, const void *block);
void *pool_block(const struct pool *pool, size_t index);
size_t pool_capacity(const struct pool *pool);
size_t pool_in_use(const struct pool *pool);
// One more than the highest index ever taken.
size_t pool_high_water(const struct pool *pool);

#endif
