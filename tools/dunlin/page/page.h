// The viewer's page: one HTML file with the viewer and its data. tools/viewer/data.ts describes
// that data.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_PAGE_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_PAGE_H

#include <stdio.h>

#include "tools/dunlin/query/inquiry.h"

// A page that would pass one of these is made coarser, with its totals unchanged.
struct page_limits {
  size_t bytes;  // of its data, as written
  size_t nodes, cells, threads;
};

extern const struct page_limits usual_page_limits;

struct web_page;

// Reads every event that the open inquiry chooses. Says why, and gives NULL, if that fails.
struct web_page *page_load(struct inquiry *inquiry, struct page_limits limits);

// Says its notes on standard error. Write errors stay in `out`.
void page_write(FILE *out, struct web_page *page);

// The same in two steps, for `dunlin serve`. The page may go without its data.
void page_write_served_start(FILE *out, const json_t *served);
void page_write_data(FILE *out, struct web_page *page);

void page_free(struct web_page *page);

struct page_side {
  const char *name;
  double scale;        // makes its amounts comparable
  double square_unit;  // times a sum of its squares, that is the variance of the amount
  double slack;        // the part of each amount that may be due to where its range was cut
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

void page_write_comparison(FILE *out, const struct page_comparison *comparison);

#endif
