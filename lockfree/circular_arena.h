// Memory that many threads claim in order and one thread frees in the same order.
//
// A position counts the bytes ever claimed, so it never repeats, and a lower one is older.
//
// Invariant: claims at or above the freed position do not overlap.
// Progress: wait-free.
// Callers: claim and the queries anywhere; free from one thread at a time.
#ifndef DUNLIN_LOCKFREE_CIRCULAR_ARENA_H
#define DUNLIN_LOCKFREE_CIRCULAR_ARENA_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

// Starts with both positions zero.
struct circular_arena {
  char *memory;
  size_t capacity;
  _Atomic(uint64_t) claimed;
  _Atomic(uint64_t) freed;
};

// NULL when there is no room. The memory is as aligned as the arena and the sizes asked for.
void *circular_arena_claim(struct circular_arena *arena, size_t size, uint64_t *position);

// Frees every claim that starts below `position`, which is at most circular_arena_end.
void circular_arena_free(struct circular_arena *arena, uint64_t position);

// The position of the next claim.
uint64_t circular_arena_end(const struct circular_arena *arena);
// Bytes claimed and not freed. Failed claims that raced may put it above the capacity.
uint64_t circular_arena_used(const struct circular_arena *arena);

#endif
