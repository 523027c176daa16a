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

// The thread and the carrier that has its sleeping stack may both try.
static void clear(_Atomic(uint64_t) *place, uint64_t entry) {
  race_window();
  atomic_compare_exchange_strong_explicit(place, &entry, 0, memory_order_relaxed,
                                          memory_order_relaxed);
}

struct shadow_stack *stack_index_find(struct stack_index *index, const struct stack_store *store,
                                      uint64_t thread) {
  for (int choice = 0; choice < CHOICES; choice++) {
    _Atomic(uint64_t) *bucket = bucket_of(index, thread, choice);
    for (int way = 0; way < WAYS; way++) {
      uint64_t entry = PEEK(bucket[way]);
      if (entry >> 32 != (uint32_t)thread) continue;
      struct shadow_stack *stack = metered_pool_at(&store->stacks, (uint32_t)entry);
      uint64_t owner = PEEK(stack->virtual_thread);
      if (owner == thread) return stack;
      if (owner == (thread | STACK_ASLEEP)) clear(&bucket[way], entry);
    }
  }
  return NULL;
}

// Filling both buckets evenly keeps either from running over until the index is nearly full.
bool stack_index_add(struct stack_index *index, const struct stack_store *store,
                     struct shadow_stack *stack, uint64_t thread) {
  uint64_t entry = stack_index_entry(store, stack, thread);
  _Atomic(uint64_t) *buckets[CHOICES] = {bucket_of(index, thread, 0), bucket_of(index, thread, 1)};
  for (int way = 0; way < WAYS; way++) {
    for (int choice = 0; choice < CHOICES; choice++) {
      uint64_t none = 0;
      if (PEEK(buckets[choice][way])) continue;
      race_window();
      if (atomic_compare_exchange_strong_explicit(&buckets[choice][way], &none, entry,
                                                  memory_order_relaxed, memory_order_relaxed)) {
        stack->entry = (uint32_t)(&buckets[choice][way] - index->entries);
        POKE(stack->virtual_thread, thread);
        return true;
      }
    }
  }
  return false;
}

void stack_index_remove(struct stack_index *index, const struct stack_store *store,
                        struct shadow_stack *stack) {
  uint64_t thread = PEEK(stack->virtual_thread) & ~STACK_ASLEEP;
  if (thread) clear(&index->entries[stack->entry], stack_index_entry(store, stack, thread));
  POKE(stack->virtual_thread, STACK_ASLEEP);
}
