// Zeroed memory that becomes resident only as it is touched. Not for signal handlers.
#ifndef DUNLIN_LOCKFREE_PAGES_H
#define DUNLIN_LOCKFREE_PAGES_H

#include <stddef.h>

enum { CACHE_LINE = 64 };

// NULL on failure.
void *pages_reserve(size_t size);
void pages_release(void *pages, size_t size);

// Zeroes whole pages and gives their memory back. They stay mapped, so others may be using them.
void pages_clear(void *pages, size_t size);

static inline size_t round_to_cache_line(size_t size) {
  return (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

#endif
