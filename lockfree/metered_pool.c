#include "lockfree/metered_pool.h"

#include <sys/param.h>

enum { STEPS_TO_FULL = 64, LARGEST_STEP = 1 << 18 };
static const size_t LARGEST = (size_t)1 << 31;

static size_t affordable(const struct metered_pool *metered) {
  size_t left = quota_left(metered->quota);
  return (left - MIN(left, metered->to_leave)) / metered->block_size;
}

static bool grow(struct metered_pool *metered) {
  size_t capacity = pool_capacity(metered->pool);
  size_t step = MIN(capacity / STEPS_TO_FULL, LARGEST_STEP / metered->block_size) + 1;
  if (atomic_load_explicit(&metered->paid_for, memory_order_relaxed) >= capacity ||
      affordable(metered) < step || !quota_take(metered->quota, step * metered->block_size)) {
    return false;
  }
  atomic_fetch_add_explicit(&metered->paid_for, step, memory_order_relaxed);
  return true;
}

bool metered_pool_init(struct metered_pool *metered, size_t block_size, size_t memory,
                       struct quota *quota) {
  *metered = (struct metered_pool){
      .block_size = block_size,
      .pool = pool_create(block_size, MIN(memory, LARGEST) / block_size),
      .quota = quota,
  };
  if (!metered->pool || !grow(metered)) return false;
  metered->base = pool_take(metered->pool);
  return metered->base != NULL;
}

void metered_pool_release(struct metered_pool *metered) {
  pool_destroy(metered->pool);
  metered->pool = NULL;
}

static void *take_paid_for(struct metered_pool *metered) {
  size_t from = atomic_load_explicit(&metered->first_free, memory_order_relaxed);
  size_t to = atomic_load_explicit(&metered->paid_for, memory_order_relaxed);
  void *block = pool_take_between(metered->pool, from, to);
  size_t reached = block ? pool_index(metered->pool, block) : to;
  if (reached > from) {
    atomic_compare_exchange_strong_explicit(&metered->first_free, &from, reached,
                                            memory_order_relaxed, memory_order_relaxed);
  }
  return block;
}

uint32_t metered_pool_take(struct metered_pool *metered) {
  void *block = take_paid_for(metered);
  if (!block && grow(metered)) block = take_paid_for(metered);
  return block ? metered_pool_offset(metered, block) : 0;
}

void metered_pool_give(struct metered_pool *metered, uint32_t offset) {
  pool_give(metered->pool, metered_pool_at(metered, offset));
  size_t index = offset / metered->block_size;
  if (index < atomic_load_explicit(&metered->first_free, memory_order_relaxed)) {
    atomic_store_explicit(&metered->first_free, index, memory_order_relaxed);
  }
}

void metered_pool_rewind(struct metered_pool *metered) {
  atomic_store_explicit(&metered->first_free, 0, memory_order_relaxed);
}

size_t metered_pool_reach(const struct metered_pool *metered) {
  size_t paid_for = atomic_load_explicit(&metered->paid_for, memory_order_relaxed);
  return MIN(paid_for + affordable(metered), pool_capacity(metered->pool));
}

uint32_t metered_pool_end(const struct metered_pool *metered) {
  return (uint32_t)(pool_high_water(metered->pool) * metered->block_size);
}
