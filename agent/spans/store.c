#include "agent/spans/store.h"

#include <sys/param.h>

_Static_assert(SPAN_NAME_COUNT <= 1 << SPAN_NAME_BITS, "a name fits its bits");

struct span_store span_store;

bool span_store_reserve(const struct span_setting *setting) {
  struct span_store *store = &span_store;
  size_t memory = setting->whole->limit;
  size_t for_each_pool = MIN(memory / 2, (size_t)SPAN_BLOCK_SIZE << SPAN_INDEX_BITS);
  store->setting = *setting;
  store->quota = (struct quota){.limit = memory, .whole = setting->whole};
  store->last_session = store->last_session % ((1U << SPAN_SESSION_BITS) - 1) + 1;
  POKE(store->places, SPAN_SLOWEST);
  POKE(store->last_id, 0);
  for (int i = 0; i < SPAN_LOSSES; i++) POKE(store->losses[i], 0);
  bool is_reserved =
      quota_take(&store->quota, sizeof store->names) &&
      metered_pool_init(&store->slots, SPAN_BLOCK_SIZE, for_each_pool, &store->quota) &&
      metered_pool_init(&store->nests, SPAN_BLOCK_SIZE, for_each_pool / 2, &store->quota) &&
      metered_pool_init(&store->blocks, SPAN_BLOCK_SIZE, for_each_pool, &store->quota) &&
      parking_init(&store->parking, for_each_pool / SPAN_BLOCK_SIZE, &store->quota);
  if (!is_reserved) span_store_release();
  // A span that finds no slot can still be counted, if the tallies have room.
  store->slots.to_leave = memory / 8;
  return is_reserved;
}

void span_store_release(void) {
  struct span_store *store = &span_store;
  for (uint32_t name = 0; name < PEEK(store->names_end); name++) {
    POKE(store->names[name].bar, 0);
    POKE(store->names[name].board, 0);
  }
  POKE(store->names_end, 0);
  metered_pool_release(&store->slots);
  metered_pool_release(&store->nests);
  metered_pool_release(&store->blocks);
  parking_release(&store->parking);
  quota_give(&store->quota, quota_taken(&store->quota));
}

void span_store_open(void) {
  // Release: pairs with the acquire in span_session.
  atomic_store_explicit(&span_store.session, span_store.last_session, memory_order_release);
}

void span_store_close(void) {
  atomic_store(&span_store.session, 0);
}

uint32_t span_store_take(struct metered_pool *pool) {
  uint32_t offset = metered_pool_take(pool);
  if (!offset && span_store.setting.collector && !PEEK(span_store.has_rung) &&
      !atomic_exchange_explicit(&span_store.has_rung, true, memory_order_relaxed)) {
    doorbell_ring(span_store.setting.collector);
  }
  return offset;
}

void *span_block_take(void) {
  uint32_t offset = span_store_take(&span_store.blocks);
  return offset ? memset(span_block_at(offset), 0, SPAN_BLOCK_SIZE) : NULL;
}

void span_block_give(void *block) {
  if (block) metered_pool_give(&span_store.blocks, metered_pool_offset(&span_store.blocks, block));
}
