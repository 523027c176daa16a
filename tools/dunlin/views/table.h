// Rows of numbers that end in a name, with lines to show which row belongs to which.
#ifndef DUNLIN_TOOLS_DUNLIN_VIEWS_TABLE_H
#define DUNLIN_TOOLS_DUNLIN_VIEWS_TABLE_H

#include <stdio.h>

#include "tools/dunlin/query/profile.h"

// A column of shares, followed by the query's value or by every value of the event. Time has
// columns of its own, and takes only the first one's share.
struct columns {
  const char *heading;  // NULL ends the list
  bool of_self;         // or else of totals
  bool every_value;
};

struct table {
  struct columns columns[3];
  const char *name_heading;  // follows `Method`, `Class` or `Package`
  bool names_classes_first;  // the top rows are allocated classes
  bool spaces_top_rows;
};

// Returns the marks that it used, as in timed_row.h.
unsigned table_write(FILE *out, const struct table *table, const struct profile *profile,
                     uint32_t group);

// The quantiles of the group's top rows. Writes nothing if no call ended.
void table_write_latency(FILE *out, const struct profile *profile, uint32_t group);

#endif
