#include "lockfree/pool.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

#include "lockfree/checking.h"
#include "lockfree/pages.h"

enum { WORD_BITS = 64 };

// One mapping holds this header, the bitmap and the blocks.
struct pool {
  char *blocks;
  size_t block_size;
  size_t block_count;
  size_t mapping_size;
  atomic_size_t high_water;
  alignas(CACHE_LINE) _Atomic(uint64_t) taken[];
};

static size_t words_for(size_t bits) {
  return (bits + WORD_BITS - 1) / WORD_BITS;
}

struct pool *pool_create(size_t block_size, size_t block_count) {
  if (block_size == 0 || block_size > SIZE_MAX / 4) return NULL;
  block_size = round_to_cache_line(block_size);
  if (block_count > SIZE_MAX / 2 / block_size) return NULL;

  size_t header_size =
      round_to_cache_line(sizeof(struct pool) + words_for(block_count) * sizeof(uint64_t));
  size_t mapping_size = header_size + block_size * block_count;
  struct pool *pool = pages_reserve(mapping_size);
  if (!pool) return NULL;
  pool->blocks = (char *)pool + header_size;
  pool->block_size = block_size;
  pool->block_count = block_count;
  pool->mapping_size = mapping_size;
  return pool;
}

void pool_destroy(struct pool *pool) {
  if (pool) pages_release(pool, pool->mapping_size);
}

// Bounded: each failed exchange means that the mark has risen towards `mark`.
static void raise_high_water(struct pool *pool, size_t mark) {
  size_t seen = atomic_load_explicit(&pool->high_water, memory_order_relaxed);
  while (seen < mark &&
         !atomic_compare_exchange_strong_explicit(&pool->high_water, &seen, mark,
                                                  memory_order_relaxed, memory_order_relaxed)) {
  }
}

void *pool_take(struct pool *pool) {
  return pool_take_between(pool, 0, pool->block_count);
}

void *pool_take_between(struct pool *pool, size_t from, size_t to) {
  size_t end = to < pool->block_count ? to : pool->block_count;
  for (size_t word = from / WORD_BITS; word < words_for(end); word++) {
    // `seen` only gains bits, so each block is tried at most once.
    uint64_t seen = atomic_load_explicit(&pool->taken[word], memory_order_relaxed);
    while (seen != UINT64_MAX) {
      size_t index = word * WORD_BITS + (size_t)__builtin_ctzll(~seen);
      if (index >= end) return NULL;
      uint64_t bit = UINT64_C(1) << (index % WORD_BITS);
      race_window();
      // Acquires the release in pool_give.
      if (!(atomic_fetch_or_explicit(&pool->taken[word], bit, memory_order_acquire) & bit)) {
        raise_high_water(pool, index + 1);
        return pool_block(pool, index);
      }
      seen |= bit;
    }
  }
  return NULL;
}

void pool_give(struct pool *pool, void *block) {
  size_t index = pool_index(pool, block);
  uint64_t bit = UINT64_C(1) << (index % WORD_BITS);
  atomic_fetch_and_explicit(&pool->taken[index / WORD_BITS], ~bit, memory_order_release);
}

size_t pool_index(const struct pool *pool, const void *block) {
  return (size_t)((const char *)block - pool->blocks) / pool->block_size;
}

void *pool_block(const struct pool *pool, size_t index) {
  return pool->blocks + index * pool->block_size;
}

size_t pool_capacity(const struct pool *pool) {
  return pool->block_count;
}

// Counted on demand, which spares each take and give a second contended cache line.
size_t pool_in_use(const struct pool *pool) {
  size_t count = 0;
  size_t word_count = words_for(pool_high_water(pool));
  for (size_t word = 0; word < word_count; word++) {
    uint64_t taken = atomic_load_explicit(&pool->taken[word], memory_order_relaxed);
    count += (size_t)__builtin_popcountll(taken);
  }
  return count;
}

size_t pool_high_water(const struct pool *pool) {
  return atomic_load_explicit(&pool->high_water, memory_order_relaxed);
}
