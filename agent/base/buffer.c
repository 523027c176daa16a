#include "agent/base/buffer.h"

#include <stdint.h>
#include <string.h>

enum { SMALLEST_GROWTH = 4096 };

void *buffer_extend(struct buffer *buffer, size_t size) {
  if (size > SIZE_MAX / 4) return NULL;
  if (!buffer->data || size > buffer->capacity - buffer->size) {
    size_t capacity = buffer->size + size + buffer->size / 2 + SMALLEST_GROWTH;
    void *data = allowance_resize(buffer->allowance, buffer->data, buffer->capacity, capacity);
    if (!data) return NULL;
    buffer->data = data;
    buffer->capacity = capacity;
  }
  buffer->size += size;
  return (char *)buffer->data + buffer->size - size;
}

bool buffer_append(struct buffer *buffer, const void *bytes, size_t size) {
  void *room = buffer_extend(buffer, size);
  if (room && size) memcpy(room, bytes, size);
  return room != NULL;
}

void buffer_release(struct buffer *buffer) {
  allowance_free(buffer->allowance, buffer->data, buffer->capacity);
  *buffer = (struct buffer){.allowance = buffer->allowance};
}
