#include "agent/bytecode/bytes.h"

#include <stdlib.h>
#include <string.h>

// The JVM takes a class's size as a signed 32-bit number.
enum { FIRST_CAPACITY = 1024, LARGEST_OUTPUT = 1 << 29 };

static bool make_room(struct output *out, size_t size) {
  if (out->has_failed) return false;
  if (size <= out->capacity - out->size) return true;
  size_t needed = out->size + size;
  size_t capacity = needed + needed / 2 + FIRST_CAPACITY;
  uint8_t *bytes = needed <= LARGEST_OUTPUT ? realloc(out->bytes, capacity) : NULL;
  if (!bytes) {
    out->has_failed = true;
    return false;
  }
  out->bytes = bytes;
  out->capacity = capacity;
  return true;
}

void put(struct output *out, const void *bytes, size_t size) {
  if (!size || !make_room(out, size)) return;
  memcpy(out->bytes + out->size, bytes, size);
  out->size += size;
}

void put_u1(struct output *out, uint32_t value) {
  if (make_room(out, 1)) out->bytes[out->size++] = (uint8_t)value;
}

void put_u2(struct output *out, uint32_t value) {
  put_u1(out, value >> 8);
  put_u1(out, value);
}

void put_u4(struct output *out, uint32_t value) {
  put_u2(out, value >> 16);
  put_u2(out, value);
}

void patch_u2(struct output *out, size_t position, uint32_t value) {
  if (out->has_failed) return;
  out->bytes[position] = (uint8_t)(value >> 8);
  out->bytes[position + 1] = (uint8_t)value;
}

void patch_u4(struct output *out, size_t position, uint32_t value) {
  patch_u2(out, position, value >> 16);
  patch_u2(out, position + 2, value);
}
