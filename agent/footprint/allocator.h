// What the process's malloc keeps resident beyond the blocks in use. One thread at a time.
#ifndef DUNLIN_AGENT_FOOTPRINT_ALLOCATOR_H
#define DUNLIN_AGENT_FOOTPRINT_ALLOCATOR_H

#include <stdbool.h>
#include <stdint.h>

// "glibc", "jemalloc", or NULL for one that cannot be asked.
const char *allocator_find(void);

// After the above has succeeded. False when the deadline came first, and `bytes` is only a part.
bool allocator_held(int64_t deadline, uint64_t *bytes);

#endif
