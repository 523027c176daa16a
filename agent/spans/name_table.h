// Gives lasting numbers to a limited number of texts, or pairs of texts. It is never freed.
//
// Invariant: equal texts get equal numbers, but for a rare race between two that are new.
// Progress: as for struct methods, which holds them.
// Callers: init before any other call; the rest from any number of threads, but not from a handler.
#ifndef DUNLIN_AGENT_SPANS_NAME_TABLE_H
#define DUNLIN_AGENT_SPANS_NAME_TABLE_H

#include "agent/calls/methods.h"
#include "agent/spans/limits.h"

struct name_table {
  uint32_t limit;
  struct quota quota;
  struct methods *names;
};

// In modified UTF-8. Each is cut at SPAN_TEXT_BYTES, between two characters.
struct name_pair {
  struct text key, value;
};

// False when the system has no memory to spare.
bool name_table_init(struct name_table *table, uint32_t limit);

// SPAN_OVERFLOW once it is full, and until then the `limit` numbers that follow it.
uint32_t name_table_add(struct name_table *table, struct name_pair pair);

// False for SPAN_OVERFLOW, and for a number that it never gave.
bool name_table_read(const struct name_table *table, uint32_t number, struct name_pair *pair);

static inline size_t name_table_memory(const struct name_table *table) {
  return quota_taken(&table->quota);
}

#endif
