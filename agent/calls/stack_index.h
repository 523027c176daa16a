// Finds a virtual thread's shadow stack from the thread's id, on whichever carrier it runs.
//
// When its last call ends, the stack falls asleep as its carrier's spare and keeps its entry, so
// that the next call there needs no search. A thread that finds its stack asleep on another carrier
// removes the entry, which tells the first carrier that the thread may have another stack by now.
//
// Invariant: a thread has at most one entry, in one of two buckets. Only the thread itself adds it,
// and removes it unless its stack is asleep. The JVM orders what a thread does on one carrier
// before the next.
// Progress: wait-free.
// Callers: init and release with no other call running; the rest from any number of threads.
#ifndef DUNLIN_AGENT_CALLS_STACK_INDEX_H
#define DUNLIN_AGENT_CALLS_STACK_INDEX_H

#include "agent/calls/shadow_stack.h"

struct stack_index {
  _Atomic(uint64_t) *entries;
  uint32_t bucket_count;
};

bool stack_index_init(struct stack_index *index, size_t memory, struct quota *quota);
void stack_index_release(struct stack_index *index);

// Beside a stack's thread id. Alone, the stack is a spare without an entry.
#define STACK_ASLEEP ((uint64_t)1 << 63)

static inline uint64_t stack_index_entry(const struct stack_store *store,
                                         const struct shadow_stack *stack, uint64_t thread) {
  return thread << 32 | metered_pool_offset(&store->stacks, stack);
}

// Of a carrier's spare stack. False unless it is still the thread's.
static inline bool stack_index_wake(const struct stack_index *index,
                                    const struct stack_store *store, struct shadow_stack *stack,
                                    uint64_t thread) {
  if (!thread || PEEK(stack->virtual_thread) != (thread | STACK_ASLEEP) ||
      PEEK(index->entries[stack->entry]) != stack_index_entry(store, stack, thread)) {
    return false;
  }
  POKE(stack->virtual_thread, thread);
  return true;
}

// NULL when the thread has none that is awake.
struct shadow_stack *stack_index_find(struct stack_index *index, const struct stack_store *store,
                                      uint64_t thread);

// Makes the stack the thread's. False when both buckets are full.
bool stack_index_add(struct stack_index *index, const struct stack_store *store,
                     struct shadow_stack *stack, uint64_t thread);

// Leaves the stack asleep, and nobody's.
void stack_index_remove(struct stack_index *index, const struct stack_store *store,
                        struct shadow_stack *stack);

#endif
