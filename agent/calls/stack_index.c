#include "agent/calls/stack_index.h"

#include <sys/param.h>

#include "lockfree/checking.h"
#include "lockfree/pages.h"

// An entry is the low half of a thread's id above its stack's offset.
enum { WAYS = 8, BUCKET_SIZE = WAYS * sizeof(uint64_t), CHOICES = 2, MOST_BUCKETS = 1 << 22 };

bool stack_index_init(struct stack_index *index, size_t memory, struct quota *quota) {
  index->bucket_count = (uint32_t)MIN(memory / BUCKET_SIZE + 1, MOST_BUCKETS);
  size_t size = (size_t)index->bucket_count * BUCKET_SIZE;
  index->entries = quota_take(quota, size) ? pages_reserve(size) : NULL;
  return index->entries != NULL;
}

void stack_index_release(struct stack_index *index) {
  if (index->entries) pages_release(index->entries, (size_t)index->bucket_count * BUCKET_SIZE);
  index->entries = NULL;
}

// Ids are mostly consecutive, and these multipliers spread such ids very evenly.
static _Atomic(uint64_t) *bucket_of(const struct stack_index *index, uint64_t thread, int choice) {
  uint64_t hash = thread * (choice ? 0x6a09e667f3bcc909U : 0x9e3779b97f4a7c15U) >> 32;
  return index->entries + (hash * index->bucket_count >> 32) * WAYS;
}

static _Atomic(uint64_t) *entry_of(const struct stack_index *index, const struct stack_store *store,
                                   uint64_t thread) {
  for (int choice = 0; choice < CHOICES; choice++) {
    _Atomic(uint64_t) *bucket = bucket_of(index, thread, choice);
    for (int way = 0; way < WAYS; way++) {
      uint64_t entry = PEEK(bucket[way]);
      if (entry >> 32 != (uint32_t)thread) continue;
      struct shadow_stack *stack = metered_pool_at(&store->stacks, (uint32_t)entry);
      if (PEEK(stack->virtual_thread) == thread) return &bucket[way];
    }
  }
  return NULL;
}

struct shadow_stack *stack_index_find(const struct stack_index *index,
                                      const struct stack_store *store, uint64_t thread) {
  _Atomic(uint64_t) *entry = entry_of(index, store, thread);
  return entry ? metered_pool_at(&store->stacks, (uint32_t)PEEK(*entry)) : NULL;
}

// Filling both buckets evenly keeps either from running over until the index is nearly full.
bool stack_index_add(struct stack_index *index, const struct stack_store *store,
                     struct shadow_stack *stack, uint64_t thread) {
  uint64_t entry = thread << 32 | metered_pool_offset(&store->stacks, stack);
  _Atomic(uint64_t) *buckets[CHOICES] = {bucket_of(index, thread, 0), bucket_of(index, thread, 1)};
  for (int way = 0; way < WAYS; way++) {
    for (int choice = 0; choice < CHOICES; choice++) {
      uint64_t none = 0;
      if (PEEK(buckets[choice][way])) continue;
      race_window();
      if (atomic_compare_exchange_strong_explicit(&buckets[choice][way], &none, entry,
                                                  memory_order_relaxed, memory_order_relaxed)) {
        POKE(stack->virtual_thread, thread);
        return true;
      }
    }
  }
  return false;
}

void stack_index_remove(struct stack_index *index, const struct stack_store *store,
                        struct shadow_stack *stack) {
  _Atomic(uint64_t) *entry = entry_of(index, store, PEEK(stack->virtual_thread));
  if (entry) POKE(*entry, 0);
  POKE(stack->virtual_thread, 0);
}
