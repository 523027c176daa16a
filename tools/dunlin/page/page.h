// The viewer's page: one HTML file with the viewer and its data. tools/viewer/data.ts describes
// that data.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_PAGE_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_PAGE_H

#include <stdio.h>

#include "tools/dunlin/query/profile.h"

struct page_side {
  const char *name;
  const struct profile *profile;  // of whole stacks, in its query's value; need not be linked
  double scale;                   // makes its amounts comparable
  double sample_size;             // what one sample stands for, before scaling; 0 when exact
};

struct page_comparison {
  struct page_side before, after;
  const char *per;    // what scaled amounts are: `per second`, `per request`, or empty
  double deviations;  // a difference of fewer standard deviations is noise
  json_t *notes;      // an array of sentences, or NULL; borrowed
};

// Write errors stay in `out`.
void page_write_comparison(FILE *out, const struct page_comparison *comparison);

#endif
