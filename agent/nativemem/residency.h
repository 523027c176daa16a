// Asks the kernel how much of a range is in memory, without touching it. For one thread.
#ifndef DUNLIN_AGENT_NATIVEMEM_RESIDENCY_H
#define DUNLIN_AGENT_NATIVEMEM_RESIDENCY_H

#include <stdint.h>

struct residency {
  uint64_t absent_bytes;
  uintptr_t hole_start, hole_end;  // the first part that is not even mapped, or empty
};

// Of the whole pages between the two addresses. A range of many gigabytes is sampled.
struct residency residency_of(uintptr_t start, uintptr_t end);

#endif
