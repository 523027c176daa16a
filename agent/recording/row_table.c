#include "agent/recording/row_table.h"

#include <string.h>

#include "agent/recording/format.h"

enum { FIRST_SLOTS = 1024, ID_BITS = 24, ID_MASK = (1 << ID_BITS) - 1 };

void row_table_init(struct row_table *table, struct row_shape shape, struct allowance *allowance) {
  *table = (struct row_table){.shape = shape, .rows.allowance = allowance, .count = ID_FIRST};
}

void row_table_drop_index(struct row_table *table) {
  allowance_free(table->rows.allowance, table->slots, table->slot_count * sizeof *table->slots);
  table->slots = NULL;
  table->slot_count = 0;
}

void row_table_release(struct row_table *table) {
  row_table_drop_index(table);
  buffer_release(&table->rows);
  row_table_init(table, table->shape, table->rows.allowance);
}

static uint64_t hash_key(const struct row_table *table, const uint32_t *key) {
  uint64_t hash = 0;
  for (uint32_t i = 0; i < table->shape.key_words; i++) {
    hash = (hash ^ key[i]) * 0x9e3779b97f4a7c15U;
    hash ^= hash >> 32;
  }
  return hash;
}

static uint32_t tag_of(uint64_t hash) {
  return (uint32_t)(hash >> 32) & ~(uint32_t)ID_MASK;
}

static bool has_key(const struct row_table *table, uint32_t id, const uint32_t *key) {
  const uint32_t *row = row_table_at(table, id);
  for (uint32_t i = 0; i < table->shape.key_words; i++) {
    if (row[i] != key[i]) return false;
  }
  return true;
}

uint32_t row_table_find(const struct row_table *table, const uint32_t *key) {
  if (!table->slots) return 0;
  uint64_t hash = hash_key(table, key);
  uint32_t mask = table->slot_count - 1;
  for (uint32_t i = hash & mask; table->slots[i]; i = (i + 1) & mask) {
    uint32_t id = table->slots[i] ^ tag_of(hash);
    if (id <= ID_MASK && has_key(table, id, key)) return id;
  }
  return 0;
}

static bool belongs_in_index(const struct row_table *table, uint32_t id, const uint32_t *row) {
  return !table->shape.chained || row[0] + 1 != id;
}

static void index_row(struct row_table *table, uint32_t id) {
  uint64_t hash = hash_key(table, row_table_at(table, id));
  uint32_t mask = table->slot_count - 1;
  uint32_t i = hash & mask;
  while (table->slots[i]) i = (i + 1) & mask;
  table->slots[i] = tag_of(hash) | id;
}

// The index is rebuilt from the rows, so the old one and the new one never need room together.
static bool grow_index(struct row_table *table) {
  size_t old_bytes = table->slot_count * sizeof *table->slots;
  uint32_t count = table->slots ? table->slot_count * 2 : FIRST_SLOTS;
  uint32_t *slots =
      allowance_resize(table->rows.allowance, table->slots, old_bytes, count * sizeof *slots);
  if (!slots) return false;
  memset(slots, 0, count * sizeof *slots);  // new pages too, or each would fault twice
  table->slots = slots;
  table->slot_count = count;
  for (uint32_t id = ID_FIRST; id < table->count; id++) {
    if (belongs_in_index(table, id, row_table_at(table, id))) index_row(table, id);
  }
  return true;
}

// An index that cannot grow is filled further, and only gets slower.
static bool make_room_in_index(struct row_table *table) {
  return table->indexed < table->slot_count / 4 * 3 || grow_index(table) ||
         table->indexed < table->slot_count / 16 * 15;
}

uint32_t row_table_add(struct row_table *table, const uint32_t *row) {
  uint32_t id = table->count;
  bool indexed = belongs_in_index(table, id, row);
  if (id == table->shape.max_rows || (indexed && !make_room_in_index(table))) return 0;
  size_t row_bytes = table->shape.words * sizeof *row;
  if (!buffer_extend(&table->rows, (id + 1) * row_bytes - table->rows.size)) return 0;
  memcpy(row_table_at(table, id), row, row_bytes);
  table->count++;
  if (indexed) {
    index_row(table, id);
    table->indexed++;
  }
  return id;
}
