// Changes to the address space, on their way to the background thread.
//
// Invariant: changes come out once each, in the order in which their places were reserved.
// Progress: reserving is lock-free and bounded, and fails rather than waits. A place that is not
// yet committed holds up the reader, but no other writer.
// Callers: any threads and handlers write. One thread reads.
#ifndef DUNLIN_AGENT_NATIVEMEM_MAPPING_QUEUE_H
#define DUNLIN_AGENT_NATIVEMEM_MAPPING_QUEUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Whatever was in the range is gone. With a site, a new mapping has its place.
struct mapping_change {
  uintptr_t start, end;
  struct call_site *site;  // held
  uintptr_t moved_from;    // for both halves of an mremap, which counts only if that was followed
  uint32_t tid;
  uint32_t weight;  // how many like it it stands for
  uint64_t span;
};

enum { MAPPING_CHANGE_MEMORY = 56 };

struct mapping_queue;

// NULL on failure.
struct mapping_queue *mapping_queue_create(size_t capacity);
void mapping_queue_destroy(struct mapping_queue *queue);

// NULL when it is full.
struct mapping_change *mapping_queue_reserve(struct mapping_queue *queue);
void mapping_queue_commit(struct mapping_change *change);

bool mapping_queue_is_crowded(const struct mapping_queue *queue);

// False when there is none.
bool mapping_queue_take(struct mapping_queue *queue, struct mapping_change *change);

#endif
