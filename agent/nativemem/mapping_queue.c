#include "agent/nativemem/mapping_queue.h"

#include <stdatomic.h>

#include "lockfree/checking.h"
#include "lockfree/pages.h"

enum { ATTEMPTS = 64 };

struct place {
  struct mapping_change change;
  atomic_bool is_committed;
};
_Static_assert(sizeof(struct place) <= MAPPING_CHANGE_MEMORY, "a place has grown");

struct mapping_queue {
  size_t capacity;
  atomic_size_t reserved, taken;
  struct place places[];
};

static size_t size_for(size_t capacity) {
  return sizeof(struct mapping_queue) + capacity * sizeof(struct place);
}

struct mapping_queue *mapping_queue_create(size_t capacity) {
  struct mapping_queue *queue = pages_reserve(size_for(capacity));
  if (queue) queue->capacity = capacity;
  return queue;
}

void mapping_queue_destroy(struct mapping_queue *queue) {
  if (queue) pages_release(queue, size_for(queue->capacity));
}

struct mapping_change *mapping_queue_reserve(struct mapping_queue *queue) {
  size_t next = atomic_load_explicit(&queue->reserved, memory_order_relaxed);
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    // Acquire: pairs with the release in mapping_queue_take.
    if (next >= atomic_load_explicit(&queue->taken, memory_order_acquire) + queue->capacity) break;
    race_window();
    if (atomic_compare_exchange_strong_explicit(&queue->reserved, &next, next + 1,
                                                memory_order_relaxed, memory_order_relaxed)) {
      return &queue->places[next % queue->capacity].change;
    }
  }
  return NULL;
}

void mapping_queue_commit(struct mapping_change *change) {
  race_window();
  // Release: pairs with the acquire in mapping_queue_take.
  atomic_store_explicit(&((struct place *)change)->is_committed, true, memory_order_release);
}

bool mapping_queue_is_crowded(const struct mapping_queue *queue) {
  return atomic_load_explicit(&queue->reserved, memory_order_relaxed) >
         atomic_load_explicit(&queue->taken, memory_order_relaxed) + queue->capacity / 4;
}

bool mapping_queue_take(struct mapping_queue *queue, struct mapping_change *change) {
  size_t next = atomic_load_explicit(&queue->taken, memory_order_relaxed);
  struct place *place = &queue->places[next % queue->capacity];
  // Acquire: pairs with the release in mapping_queue_commit.
  if (!atomic_load_explicit(&place->is_committed, memory_order_acquire)) return false;
  *change = place->change;
  atomic_store_explicit(&place->is_committed, false, memory_order_relaxed);
  // Release: pairs with the acquire in mapping_queue_reserve.
  atomic_store_explicit(&queue->taken, next + 1, memory_order_release);
  return true;
}
