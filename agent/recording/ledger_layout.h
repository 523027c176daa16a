// What the ledger holds: a run's sums by name, from its start (docs/format.md). These numbers are
// written to recordings, so they never change.
#ifndef DUNLIN_AGENT_RECORDING_LEDGER_LAYOUT_H
#define DUNLIN_AGENT_RECORDING_LEDGER_LAYOUT_H

#include <stdint.h>

#include "agent/base/text.h"

enum book {
  BOOK_PAUSES = 0,    // enum duration_cell; one entry, with no name
  BOOK_SPANS = 1,     // enum duration_cell
  BOOK_METHODS = 2,   // enum method_cell
  BOOK_COUNTERS = 3,  // this and the rest have one cell, a count
  BOOK_EXCEPTIONS = 4,
  BOOK_CLASSES = 5,
  BOOK_THREADS = 6,
  BOOK_COMPILATIONS = 7,
  BOOK_OTHER_COUNTS = 8,
  BOOK_COUNT
};

enum { LEDGER_EDGES = 40, LONGEST_LEDGER_NAME = 255 };

// The cell of an edge counts the durations above the edge before, and up to it.
enum duration_cell {
  CELL_COUNT,
  CELL_NS,
  CELL_FIRST_EDGE,
  DURATION_CELLS = CELL_FIRST_EDGE + LEDGER_EDGES
};

enum method_cell { CELL_CALLS, CELL_SELF_NS, CELL_TOTAL_NS, METHOD_CELLS };

static inline size_t book_cells(enum book book) {
  if (book == BOOK_METHODS) return METHOD_CELLS;
  return book <= BOOK_SPANS ? DURATION_CELLS : 1;
}

extern const uint64_t ledger_edges_ns[LEDGER_EDGES];

// The entry for all the names that have none of their own.
#define LEDGER_OVERFLOW "[overflow]"

struct ledger_entry {
  uint32_t id;  // from 0, and the same throughout the run
  enum book book;
  struct text name;  // any bytes
  const uint64_t *cells;
};

#endif
