// Memory for the command, which has no use for going on without it: these end the process instead
// of failing.
#ifndef DUNLIN_TOOLS_DUNLIN_SUPPORT_MEMORY_H
#define DUNLIN_TOOLS_DUNLIN_SUPPORT_MEMORY_H

#include <stddef.h>
#include <stdint.h>

#include "agent/base/id_map.h"
#include "agent/base/text.h"

__attribute__((noreturn)) void out_of_memory(void);

// Zeroed, and released with free.
void *allocate(size_t count, size_t size);

// Returns `array`, moved if need be, with room for `count` items. New room has any content.
void *reserve(void *array, size_t *capacity, size_t count, size_t size);

struct id_map map_create(void);
void map_put(struct id_map *map, uint64_t key, uint32_t id);

// A growing string, which may hold U+0000. Start from zero, and free `bytes`.
struct builder {
  char *bytes;
  size_t size;
  size_t capacity;
};

void builder_add(struct builder *builder, struct text text);
void builder_add_string(struct builder *builder, const char *string);
__attribute__((format(printf, 2, 3))) void builder_format(struct builder *builder,
                                                          const char *format, ...);

// Has a NUL after it, and holds until the next change.
struct text builder_text(struct builder *builder);

#endif
