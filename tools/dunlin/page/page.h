// The viewer's page: one HTML file with the viewer and its data. tools/viewer/data.ts describes
// that data.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_PAGE_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_PAGE_H

#include <stdio.h>

#include "tools/dunlin/query/profile.h"

struct page_side {
  const char *name;
  double scale;        // makes its amounts comparable
  double square_unit;  // times a sum of its squares, that is the variance of the amount
};

struct page_comparison {
  const struct query *query;  // tells the event, the value and the level
  const struct symbols *symbols;
  // Whole stacks below groups. The self values are the two amounts, and then their squares.
  const struct tree *tree;
  struct page_side before, after;
  const char *per;    // what scaled amounts are: `per second`, `per request`, or empty
  double deviations;  // a difference of fewer standard deviations is noise
  json_t *notes;      // an array of sentences, or NULL; borrowed
};

// Write errors stay in `out`.
void page_write_comparison(FILE *out, const struct page_comparison *comparison);

#endif
