// The series that come from a run's ledger: its pauses, and its spans, methods and counts by name.
#ifndef DUNLIN_TOOLS_DUNLIN_METRICS_NAMED_H
#define DUNLIN_TOOLS_DUNLIN_METRICS_NAMED_H

#include <stdio.h>

#include "agent/recording/reader.h"

// The series that JVMs share, for names beyond those that each is sure of.
enum { SHARED_SERIES = 50000 };

// Set the first, and zero the rest.
struct named {
  size_t *spare_series;  // what is left of SHARED_SERIES
  size_t borrowed_series;
  size_t names[BOOK_COUNT];

  struct held_entry *entries;  // by id
  size_t entry_count, entry_capacity;
  struct shown_name *shown;
  size_t shown_count, shown_capacity;
  uint64_t *cells;  // of both
  size_t cell_count, cell_capacity;
  uint64_t pauses, paused_ns;  // from the totals, which a recording without a ledger has too
};

// A cell keeps its value when the entry has a lower one.
void named_take(struct named *named, const struct ledger_entry *entry);

void named_take_pause_totals(struct named *named, const struct segment *segment);

void named_release(struct named *named);

struct labelled_named {
  const char *jvm_labels;
  const struct named *named;
};

void named_write(FILE *out, const struct labelled_named *jvms, size_t count);

#endif
