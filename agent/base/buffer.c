#include "agent/base/buffer.h"

#include <stdint.h>
#include <string.h>

enum { SMALLEST_GROWTH = 4096 };

static bool resize(struct buffer *buffer, size_t capacity) {
  void *data = allowance_resize(buffer->allowance, buffer->data, buffer->capacity, capacity);
  if (!data) return false;
  buffer->data = data;
  buffer->capacity = capacity;
  return true;
}

void *buffer_extend(struct buffer *buffer, size_t size) {
  if (size > SIZE_MAX / 4) return NULL;
  if (!buffer->data || size > buffer->capacity - buffer->size) {
    // Each move interrupts every core that runs the process, so steps are large while there is
    // room.
    size_t least = buffer->size + size + SMALLEST_GROWTH;
    if (!resize(buffer, least + buffer->size / 2) && !resize(buffer, least + buffer->size / 8)) {
      return NULL;
    }
  }
  buffer->size += size;
  return (char *)buffer->data + buffer->size - size;
}

bool buffer_append(struct buffer *buffer, const void *bytes, size_t size) {
  void *room = buffer_extend(buffer, size);
  if (room && size) memcpy(room, bytes, size);
  return room != NULL;
}

void buffer_shrink(struct buffer *buffer, size_t size) {
  buffer->size = size;
  if (buffer->capacity > 2 * (size + SMALLEST_GROWTH)) resize(buffer, size + SMALLEST_GROWTH);
}

void buffer_release(struct buffer *buffer) {
  allowance_free(buffer->allowance, buffer->data, buffer->capacity);
  *buffer = (struct buffer){.allowance = buffer->allowance};
}
