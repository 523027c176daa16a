// The text of a segment that is being read, repaired to valid UTF-8.
#ifndef DUNLIN_AGENT_RECORDING_TEXT_STORE_H
#define DUNLIN_AGENT_RECORDING_TEXT_STORE_H

#include <stdint.h>

#include "agent/base/buffer.h"
#include "agent/base/text.h"

// Stays valid while the store grows. All zero is text that was lost.
struct stored_text {
  uint32_t end;  // the offset after its NUL
  uint32_t size;
};

// Gives lost text when memory is short.
struct stored_text text_store_add(struct buffer *store, struct text text);

// Valid until more is added.
struct text text_store_get(const struct buffer *store, struct stored_text text);

#endif
