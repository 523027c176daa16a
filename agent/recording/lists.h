// Properties that are long lists of names. Each is written alone, and only when it has changed, so
// that they add nothing to the cost of other facts. One thread at a time.
#ifndef DUNLIN_AGENT_RECORDING_LISTS_H
#define DUNLIN_AGENT_RECORDING_LISTS_H

#include "agent/base/buffer.h"
#include "agent/recording/block_writer.h"

struct list_entry {
  uint32_t offset;  // of the key, which the value follows
  uint16_t key_size;
  uint16_t value_size;
  bool has_changed;
};

struct lists {
  struct allowance allowance;
  struct buffer text;
  struct list_entry entries[MAX_LISTS];
  uint32_t count;
};

bool is_list_key(const char *key);

// `lists` must be zero.
void lists_init(struct lists *lists, size_t memory_bytes);
void lists_release(struct lists *lists);

// Without room, the list stays as it was.
void lists_set(struct lists *lists, struct text key, struct text value);

// Writes `everything`, or else what has changed since the last call.
void lists_encode(struct lists *lists, bool everything, struct block_writer *writer);

#endif
