// Rows of numbers that end in a name, with lines to show which row belongs to which.
#ifndef DUNLIN_TOOLS_DUNLIN_VIEWS_TABLE_H
#define DUNLIN_TOOLS_DUNLIN_VIEWS_TABLE_H

#include <stdio.h>

#include "tools/dunlin/query/profile.h"

extern const char *const level_headings[];

// A column of shares, followed by the query's value or by every value of the event. Time has
// columns of its own, and takes only the first one's share.
struct columns {
  const char *heading;  // NULL ends the list
  bool of_self;         // or else of totals
  bool every_value;
};

struct table {
  struct columns columns[3];
  const char *name_heading;        // follows `Method`, `Class` or `Package`
  const char *whole_name_heading;  // or takes their place
  bool names_classes_first;        // the top rows are allocated classes
  bool spaces_top_rows;
};

// Set the first three, and zero the rest.
struct page {
  FILE *out;
  int screen_width;  // timed names are shortened if some would not fit it; 0: never
  bool has_latency;  // a second table follows, for the top rows of which a call ended
  unsigned marks;    // those of timed_row.h that were used
};

// The rows below `group`, which may also be a title.
void table_write(struct page *page, const struct table *table, const struct profile *profile,
                 uint32_t group);

#endif
