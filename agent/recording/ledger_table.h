// The ledger's entries, found by book and name, in fixed memory. A name that is refused once is
// refused for good, so its amounts never move. One thread at a time.
#ifndef DUNLIN_AGENT_RECORDING_LEDGER_TABLE_H
#define DUNLIN_AGENT_RECORDING_LEDGER_TABLE_H

#include "agent/base/allowance.h"
#include "agent/profile/model.h"
#include "agent/recording/ledger_layout.h"

enum { LEAST_LEDGER_MEMORY = 32 << 10, MOST_LEDGER_MEMORY = 1 << 20 };

struct ledger_row {
  uint64_t entered_ns;  // with `depth`, for a method's total: see run_ledger.c
  uint32_t depth;
  uint16_t id;
  uint8_t book;
  uint8_t name_size;
  uint64_t cells[];  // then the same as they were last written, and then the name
};

struct ledger_table {
  struct allowance allowance;
  char *memory;  // an index, and then the rows in the order of their ids
  size_t used;
  uint32_t count;
  struct {
    size_t names, bytes;
  } taken[BOOK_COUNT];
};

// False when memory is short. Pages are touched only as they fill.
bool ledger_table_init(struct ledger_table *table, size_t memory_bytes);
void ledger_table_release(struct ledger_table *table);

// The row of `HOLDER.NAME`, or of whichever is not empty, or else the book's overflow.
struct ledger_row *ledger_table_row(struct ledger_table *table, enum book book,
                                    const struct function *function);

// The first after NULL, and NULL after the last.
struct ledger_row *ledger_table_next(const struct ledger_table *table, struct ledger_row *row);

static inline uint64_t *ledger_row_written(struct ledger_row *row) {
  return row->cells + book_cells(row->book);
}

static inline struct ledger_entry ledger_row_entry(const struct ledger_row *row) {
  struct text name = {(const char *)(row->cells + 2 * book_cells(row->book)), row->name_size};
  return (struct ledger_entry){row->id, row->book, name, row->cells};
}

#endif
