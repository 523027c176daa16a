// The levels of one run: amounts that hold until they change, such as what is alive on the heap.
// A flush writes those that changed, and a new segment all of them. One thread at a time.
#ifndef DUNLIN_AGENT_RECORDING_LEVELS_H
#define DUNLIN_AGENT_RECORDING_LEVELS_H

#include "agent/recording/block_writer.h"
#include "agent/recording/dictionary.h"

// A level's key is its index in both buffers, plus one.
struct levels {
  struct allowance allowance;
  struct buffer rows;
  struct buffer owners;  // struct dictionary_ids
  uint32_t first_free;
};

void levels_init(struct levels *levels);
void levels_release(struct levels *levels);

// 0 when there is no room.
uint32_t levels_open(struct levels *levels, enum event_kind event, struct dictionary_ids owner);
void levels_set(struct levels *levels, uint32_t key, const uint64_t values[LEVEL_VALUES]);
void levels_close(struct levels *levels, uint32_t key);

static inline struct dictionary_ids *levels_owner(const struct levels *levels, uint32_t key) {
  return (struct dictionary_ids *)levels->owners.data + key - 1;
}

static inline size_t levels_count(const struct levels *levels) {
  return levels->owners.size / sizeof(struct dictionary_ids);
}

// The changes, as of `now_ns`. In a new segment also the older levels, as of its start.
void levels_encode(const struct levels *levels, uint64_t now_ns, const uint64_t *new_segment_ns,
                   struct block_writer *writer);

// Once that is on disk.
void levels_commit(struct levels *levels);

#endif
