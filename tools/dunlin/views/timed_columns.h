// The numbers in a table of the time event: calls, self, total and mean, and what else there is.
#ifndef DUNLIN_TOOLS_DUNLIN_VIEWS_TIMED_COLUMNS_H
#define DUNLIN_TOOLS_DUNLIN_VIEWS_TIMED_COLUMNS_H

#include <stdio.h>

#include "tools/dunlin/views/timed_row.h"

struct timed_columns {
  const struct profile *profile;
  uint32_t group;
  bool shares_self;  // or else totals
  int count_width;
  int width;       // of a line's numbers, once one has been written
  unsigned marks;  // of the rows written so far
};

struct timed_columns timed_columns_choose(const struct profile *profile, uint32_t group,
                                          bool shares_self);

// With NO_NODE, writes the headings.
void timed_columns_write(FILE *out, struct timed_columns *columns, uint32_t row);

#endif
