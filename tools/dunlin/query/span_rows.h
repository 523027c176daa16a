// How many spans of each name ended in each group, and how long they took.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_SPAN_ROWS_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_SPAN_ROWS_H

#include "tools/dunlin/query/groups.h"
#include "tools/dunlin/query/latency.h"
#include "tools/dunlin/query/recording.h"
#include "tools/dunlin/query/span_table.h"
#include "tools/dunlin/query/tree.h"

// Each name also has a row for all groups together, whose group is 0.
struct span_row {
  uint32_t group, name;  // symbols
  uint64_t values[ROW_VALUES];
  uint64_t longest_ns;  // among the kept spans

  // Set by span_rows_finish, if the query wants latency.
  struct latency latency;
  bool has_exact_max;
};

// Start from zero.
struct span_rows {
  struct span_names *names;
  struct groups groups;
  struct span_row *items;
  size_t count, capacity;
  struct id_map places;
  struct latencies latencies;
};

struct span_rows span_rows_create(struct span_names *names);

// With a threshold and no latency, only the slow spans count. With a trace or labels it adds
// nothing, and the spans must be added one by one. Rewinds the segment.
void span_rows_add_segment(struct span_rows *rows, struct segment *segment,
                           const struct recording *recording);
void span_rows_add_span(struct span_rows *rows, const struct kept_span *span);

// Orders the rows: names by their time, and under each its own row and then its groups. Also gives
// `stacks` their self values, unless that is NULL. Nothing can be added afterwards.
void span_rows_finish(struct span_rows *rows, struct tree *stacks);

void span_rows_release(struct span_rows *rows);

#endif
