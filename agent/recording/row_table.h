// Rows of 32-bit words, numbered from ID_FIRST in the order of their arrival and found by their
// leading words. The rows before ID_FIRST are zero. One thread at a time.
#ifndef DUNLIN_AGENT_RECORDING_ROW_TABLE_H
#define DUNLIN_AGENT_RECORDING_ROW_TABLE_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/base/buffer.h"

struct row_shape {
  uint32_t words;
  uint32_t key_words;
  uint32_t max_rows;  // at most 1 << 24
  // A row whose first word is the id just before its own stays out of the index: the caller finds
  // it by looking there.
  bool chained;
};

struct row_table {
  struct row_shape shape;
  struct buffer rows;
  uint32_t count;   // the next id
  uint32_t *slots;  // 8 bits of the hash over an id, so that a probe seldom touches a wrong row
  uint32_t slot_count;
  uint32_t indexed;
};

void row_table_init(struct row_table *table, struct row_shape shape, struct allowance *allowance);

// Frees the memory and leaves an empty, usable table.
void row_table_release(struct row_table *table);

// Frees some of the memory. After this, the rows can only be read by id.
void row_table_drop_index(struct row_table *table);

// Valid until the next row is added.
static inline uint32_t *row_table_at(const struct row_table *table, uint32_t id) {
  return (uint32_t *)table->rows.data + (size_t)id * table->shape.words;
}

// Returns 0 for an absent key.
uint32_t row_table_find(const struct row_table *table, const uint32_t *key);

// Adds a row whose key is absent. Returns 0 when there is no room.
uint32_t row_table_add(struct row_table *table, const uint32_t *row);

static inline uint32_t row_table_intern(struct row_table *table, const uint32_t *row) {
  uint32_t id = row_table_find(table, row);
  return id ? id : row_table_add(table, row);
}

#endif
