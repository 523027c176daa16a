// A growable array of bytes, paid for from an allowance. Growing may move it.
#ifndef DUNLIN_AGENT_BASE_BUFFER_H
#define DUNLIN_AGENT_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

#include "agent/base/allowance.h"

// Set `allowance` and zero the rest. Lowering `size` drops the tail.
struct buffer {
  struct allowance *allowance;
  void *data;
  size_t size;
  size_t capacity;
};

// Adds `size` bytes of any content and returns them, or NULL when the allowance is spent.
void *buffer_extend(struct buffer *buffer, size_t size);

bool buffer_append(struct buffer *buffer, const void *bytes, size_t size);

// Frees the memory and leaves an empty, usable buffer.
void buffer_release(struct buffer *buffer);

// Keeps the first `size` bytes, and gives memory back when most of it is unused.
void buffer_shrink(struct buffer *buffer, size_t size);

#endif
