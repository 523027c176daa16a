#include "tools/dunlin/support/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static struct allowance unlimited = {.limit = SIZE_MAX};

void out_of_memory(void) {
  fputs("dunlin: out of memory\n", stderr);
  quick_exit(EXIT_FAILURE);
}

// Otherwise glibc raises this threshold as large blocks are freed, and then clears and keeps them.
// Mapped, a table for each of a segment's contexts costs only the pages that are used.
__attribute__((constructor)) static void map_large_blocks(void) {
  mallopt(M_MMAP_THRESHOLD, 256 << 10);
}

void *allocate(size_t count, size_t size) {
  void *memory = calloc(count > 0 ? count : 1, size);
  if (memory == NULL) out_of_memory();
  return memory;
}

void *reserve(void *array, size_t *capacity, size_t count, size_t size) {
  if (array != NULL && count <= *capacity) return array;
  // Items are known by 32-bit ids.
  if (count >= UINT32_MAX) out_of_memory();
  *capacity = count + count / 2 + 16;
  array = reallocarray(array, *capacity, size);
  if (array == NULL) out_of_memory();
  return array;
}

struct id_map map_create(void) {
  return (struct id_map){.allowance = &unlimited};
}

void map_put(struct id_map *map, uint64_t key, uint32_t id) {
  if (!id_map_put(map, key, id)) out_of_memory();
}

void builder_add(struct builder *builder, struct text text) {
  builder->bytes = reserve(builder->bytes, &builder->capacity, builder->size + text.size + 1, 1);
  if (text.size > 0) memcpy(builder->bytes + builder->size, text.bytes, text.size);
  builder->size += text.size;
}

void builder_add_string(struct builder *builder, const char *string) {
  builder_add(builder, text_of(string));
}

void builder_format(struct builder *builder, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *piece;
  if (vasprintf(&piece, format, arguments) < 0) out_of_memory();
  va_end(arguments);
  builder_add_string(builder, piece);
  free(piece);
}

struct text builder_text(struct builder *builder) {
  builder_add_string(builder, "");
  builder->bytes[builder->size] = '\0';
  return (struct text){builder->bytes, builder->size};
}
