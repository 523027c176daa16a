// Page memory under a byte limit. It bypasses malloc, so what is released leaves the process and
// the application's allocator is never contended. One thread at a time; not for a signal handler.
#ifndef DUNLIN_AGENT_BASE_ALLOWANCE_H
#define DUNLIN_AGENT_BASE_ALLOWANCE_H

#include <stddef.h>

struct allowance {
  size_t limit;
  size_t used;
};

// Resizes `memory` (NULL when `old_size` is 0), keeping its contents; new pages are zero.
// Returns NULL, with the old memory intact, when the limit or the kernel refuses.
void *allowance_resize(struct allowance *allowance, void *memory, size_t old_size, size_t new_size);

void allowance_free(struct allowance *allowance, void *memory, size_t size);

#endif
