// Finds a virtual thread's shadow stack from the thread's id, on whichever carrier it runs.
//
// Invariant: a thread has at most one entry, in one of two buckets, and only the thread itself
// adds, finds and removes it. The JVM orders what a thread does on one carrier before the next.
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

// NULL when the thread has none.
struct shadow_stack *stack_index_find(const struct stack_index *index,
                                      const struct stack_store *store, uint64_t thread);

// Makes the stack the thread's. False when both buckets are full.
bool stack_index_add(struct stack_index *index, const struct stack_store *store,
                     struct shadow_stack *stack, uint64_t thread);

void stack_index_remove(struct stack_index *index, const struct stack_store *store,
                        struct shadow_stack *stack);

#endif
