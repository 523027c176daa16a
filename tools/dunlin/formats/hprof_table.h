// The rows of one table in an HPROF text report, and the traces that all its tables share.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_HPROF_TABLE_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_HPROF_TABLE_H

#include "tools/dunlin/query/profile.h"

enum { FIRST_THREAD_ID = 200001, FIRST_TRACE_ID = 300001 };

// Each is numbered by its symbol's id. A trace's name is all that follows `TRACE 300001:`.
struct hprof_names {
  struct symbols threads;
  struct symbols traces;
};

struct hprof_row {
  uint32_t node;  // whose self values are the row's
  uint32_t trace;
};

static inline bool hprof_is_sites(const struct query *query) {
  return query->event == &events[EVENT_ALLOC] || query->event == &events[EVENT_NATIVE];
}

// Set the first two, and free `rows`.
struct hprof_table {
  const struct profile *profile;  // its stacks are as long as traces are
  int value;                      // orders the rows

  uint64_t total;
  struct hprof_row *rows;
  size_t count, capacity;
  size_t omitted;
};

// Chooses the rows that reach the query's cutoff, largest first, and numbers their traces.
void hprof_table_fill(struct hprof_table *table, struct hprof_names *names);

#endif
