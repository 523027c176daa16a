#include "agent/recording/ledger_table.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "agent/recording/format.h"

enum {
  SLOTS = 4096,  // over twice the rows that there can be
  ROW_UNIT = 16,
  INDEX_BYTES = SLOTS * sizeof(uint16_t),
  SPARE_BYTES = 4096,  // for the rows that are never refused
  PAGE_BYTES = 4096,
  HASH_BYTES = sizeof "…0123456789abcdef" - 1,
  SHARES = 64,
};
static_assert(MOST_LEDGER_MEMORY / ROW_UNIT <= UINT16_MAX + 1, "a slot holds a row's offset");

// Each book has room of its own, so that a flood of one kind of name crowds out no other.
static const struct {
  size_t names, shares;
} ROOM[BOOK_COUNT] = {
    [BOOK_SPANS] = {200, 22},     [BOOK_METHODS] = {1000, 27}, [BOOK_COUNTERS] = {500, 8},
    [BOOK_EXCEPTIONS] = {100, 3}, [BOOK_CLASSES] = {20, 1},    [BOOK_THREADS] = {50, 2},
    [BOOK_COMPILATIONS] = {4, 1},
};

bool ledger_table_init(struct ledger_table *table, size_t memory_bytes) {
  size_t size = MIN(MAX(memory_bytes, LEAST_LEDGER_MEMORY), MOST_LEDGER_MEMORY);
  *table = (struct ledger_table){.allowance.limit = size / PAGE_BYTES * PAGE_BYTES};
  table->memory = allowance_resize(&table->allowance, NULL, 0, table->allowance.limit);
  return table->memory != NULL;
}

void ledger_table_release(struct ledger_table *table) {
  allowance_free(&table->allowance, table->memory, table->allowance.limit);
}

static size_t row_size(enum book book, struct text name) {
  size_t size = sizeof(struct ledger_row) + 2 * book_cells(book) * sizeof(uint64_t) + name.size;
  return roundup(size, ROW_UNIT);
}

struct ledger_row *ledger_table_next(const struct ledger_table *table, struct ledger_row *row) {
  char *next = row ? (char *)row + row_size(row->book, ledger_row_entry(row).name)
                   : table->memory + INDEX_BYTES;
  return next < table->memory + table->used ? (struct ledger_row *)next : NULL;
}

static bool take_room(struct ledger_table *table, enum book book, struct text name) {
  if (book == BOOK_PAUSES || text_equal(name, text_of(LEDGER_OVERFLOW))) return true;
  size_t most = (table->allowance.limit - INDEX_BYTES - SPARE_BYTES) / SHARES * ROOM[book].shares;
  size_t bytes = table->taken[book].bytes + row_size(book, name);
  if (table->taken[book].names == ROOM[book].names || bytes > most) return false;
  table->taken[book].names++;
  table->taken[book].bytes = bytes;
  return true;
}

static struct ledger_row *find_or_add(struct ledger_table *table, enum book book,
                                      struct text name) {
  uint16_t *slots = (uint16_t *)table->memory;
  size_t at = format_hash(name.bytes, name.size, book) % SLOTS;
  for (; slots[at]; at = (at + 1) % SLOTS) {
    struct ledger_row *row = (struct ledger_row *)(table->memory + (size_t)slots[at] * ROW_UNIT);
    if (row->book == book && text_equal(ledger_row_entry(row).name, name)) return row;
  }
  if (!take_room(table, book, name)) return NULL;
  size_t offset = MAX(table->used, INDEX_BYTES);
  table->used = offset + row_size(book, name);
  slots[at] = (uint16_t)(offset / ROW_UNIT);
  struct ledger_row *row = (struct ledger_row *)(table->memory + offset);
  *row = (struct ledger_row){
      .id = (uint16_t)table->count++, .book = (uint8_t)book, .name_size = (uint8_t)name.size};
  memcpy(row->cells + 2 * book_cells(book), name.bytes, name.size);
  return row;
}

// A long name is cut between two characters, and ends in a hash that tells it from others.
static struct text spell(char bytes[LONGEST_LEDGER_NAME + 1], const struct function *function) {
  struct text holder = function->holder, name = function->name;
  const struct text parts[] = {holder, text_of(holder.size && name.size ? "." : ""), name};
  size_t size = 0;
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
    size_t taken = MIN(parts[i].size, LONGEST_LEDGER_NAME + 1 - size);
    if (taken) memcpy(bytes + size, parts[i].bytes, taken);
    size += taken;
  }
  if (size <= LONGEST_LEDGER_NAME) return (struct text){bytes, size};
  size = LONGEST_LEDGER_NAME - HASH_BYTES;
  while (size > 0 && (bytes[size] & 0xc0) == 0x80) size--;
  uint64_t hash = format_hash(name.bytes, name.size, format_hash(holder.bytes, holder.size, 0));
  (void)snprintf(bytes + size, HASH_BYTES + 1, "…%016" PRIx64, hash);
  return (struct text){bytes, size + HASH_BYTES};
}

struct ledger_row *ledger_table_row(struct ledger_table *table, enum book book,
                                    const struct function *function) {
  char bytes[LONGEST_LEDGER_NAME + 1];
  struct ledger_row *row = find_or_add(table, book, spell(bytes, function));
  return row ? row : find_or_add(table, book, text_of(LEDGER_OVERFLOW));
}
