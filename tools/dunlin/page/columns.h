// The columns of integers that follow a page's JSON, as tools/viewer/data.ts reads them.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_COLUMNS_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_COLUMNS_H

#include "tools/dunlin/support/json.h"
#include "tools/dunlin/support/memory.h"

enum column_kind { COLUMN_IDS, COLUMN_RISING_IDS, COLUMN_AMOUNTS };

// One at a time may be added to the same bytes.
struct column {
  struct builder *bytes;
  enum column_kind kind;
  size_t start, count;
  uint64_t last;
};

static inline struct column column_begin(struct builder *bytes, enum column_kind kind) {
  return (struct column){bytes, kind, .start = bytes->size};
}

// The number is read as signed.
void column_add(struct column *column, uint64_t number);

// Gives what stands for it in the JSON.
json_t *column_describe(const struct column *column);

#endif
