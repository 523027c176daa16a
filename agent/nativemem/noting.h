// What the hooks do beyond counting. For any thread or handler, in any state: nothing here takes a
// lock, allocates, changes errno or needs more than a few hundred bytes of the thread's stack.
#ifndef DUNLIN_AGENT_NATIVEMEM_NOTING_H
#define DUNLIN_AGENT_NATIVEMEM_NOTING_H

#include "agent/nativemem/tracker.h"

// `frame` is the hook's own frame address.

void note_allocation(void *block, size_t size, enum allocator allocator, const void *frame);

// Before the block is freed, or when its address turns out to have been freed unseen.
void note_free(void *block);

// Calls `reallocate`, and ends the old block unless that fails.
void *note_reallocation(void *(*reallocate)(void *, size_t), void *block, size_t size);

// After the range was mapped. `frame` is NULL for a mapping that does not count.
void note_mapping(uintptr_t start, size_t size, enum allocator allocator, const void *frame,
                  uintptr_t moved_from);

// Around a call that may free a range, so that no later mapping of it is noted first. A size of 0
// says that the call failed.
struct mapping_change *note_unmapping_begins(void);
void note_unmapping_ends(struct mapping_change *change, uintptr_t start, size_t size, bool moves);

// A stack's site is found by the creating thread, and its place is known to the new one.
struct stack_site {
  uint64_t session;
  struct call_site *site;
  uint32_t tid;
};
bool note_thread_creation(struct stack_site *noted, const void *frame);
void note_thread_stack(const struct stack_site *noted, uintptr_t start, size_t size);

// For a change that cannot be noted.
void note_loss(void);

#endif
