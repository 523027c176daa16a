#include "lockfree/circular_arena.h"

#include "lockfree/checking.h"

void *circular_arena_claim(struct circular_arena *arena, size_t size, uint64_t *position) {
  // A claim that fails leaves a gap, which is freed in its turn. The second attempt is for a claim
  // that would wrap around the end of the memory.
  for (int attempt = 0; attempt < 2; attempt++) {
    // Acquires the release in circular_arena_free.
    uint64_t limit = atomic_load_explicit(&arena->freed, memory_order_acquire) + arena->capacity;
    if (circular_arena_end(arena) + size > limit) return NULL;
    race_window();
    *position = atomic_fetch_add_explicit(&arena->claimed, size, memory_order_relaxed);
    size_t offset = *position % arena->capacity;
    if (*position + size <= limit && offset + size <= arena->capacity) {
      return arena->memory + offset;
    }
  }
  return NULL;
}

void circular_arena_free(struct circular_arena *arena, uint64_t position) {
  atomic_store_explicit(&arena->freed, position, memory_order_release);
}

uint64_t circular_arena_end(const struct circular_arena *arena) {
  return atomic_load_explicit(&arena->claimed, memory_order_relaxed);
}

uint64_t circular_arena_used(const struct circular_arena *arena) {
  // Acquires the release in circular_arena_free, so that the end read next is not below it.
  uint64_t freed = atomic_load_explicit(&arena->freed, memory_order_acquire);
  return circular_arena_end(arena) - freed;
}
