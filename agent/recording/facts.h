// A run's properties and counters, and their records. They outlive generations. One thread at a
// time.
#ifndef DUNLIN_AGENT_RECORDING_FACTS_H
#define DUNLIN_AGENT_RECORDING_FACTS_H

#include "agent/base/buffer.h"
#include "agent/recording/block_writer.h"

enum {
  FACTS_MEMORY = 64 << 10,
  MAX_PROPERTY_BYTES = 8 << 10,  // a longer value is cut
  MAX_RUN_COUNTERS = 128,
  COUNTER_NAME_SIZE = 64,
};

struct run_counter {
  char name[COUNTER_NAME_SIZE];
  uint64_t value;
  bool has_changed;
};

struct facts {
  struct allowance allowance;
  struct buffer properties;  // key, NUL, value, NUL, and so on
  bool has_new_property;
  uint64_t revised_ms;  // since when the properties hold
  struct run_counter counters[MAX_RUN_COUNTERS];
  uint32_t counter_count;
  uint32_t named_counters;  // how many of their names were written
};

// `facts` must be zero.
void facts_init(struct facts *facts);
void facts_release(struct facts *facts);

// What exceeds the limits above is ignored.
void facts_set_property(struct facts *facts, const char *key, const char *value);
void facts_set_counter(struct facts *facts, const char *name, uint64_t value);

void facts_each(const struct facts *facts, void (*visit)(const char *key, const char *value));

// Writes `everything`, or else what has changed since the last call.
void facts_encode(struct facts *facts, bool everything, struct block_writer *writer);

#endif
