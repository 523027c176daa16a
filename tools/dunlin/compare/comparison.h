// What changed from one side to the other, and which of it is more than noise.
#ifndef DUNLIN_TOOLS_DUNLIN_COMPARE_COMPARISON_H
#define DUNLIN_TOOLS_DUNLIN_COMPARE_COMPARISON_H

#include "tools/dunlin/compare/pairing.h"

struct change {
  uint64_t amounts[SIDES];  // as recorded
  double rates[SIDES];      // over each side's exposure; a percentile as it is
  double percent;           // B less A, of A's total or of A's percentile. NaN if that is 0
  double margin_percent;    // about how much of that noise could explain; may be infinite
  double distance;          // in standard deviations, which orders changes by their evidence
  bool is_real;             // beyond noise
};

// A row of stacks has the first two. One of spans has all: p50, p99 and p99.9.
enum { CHANGE_SELF, CHANGE_TOTAL, MOST_CHANGES = 3 };

struct compared_row {
  uint32_t symbol;         // the pairing's
  uint64_t totals[SIDES];  // 0 where it is new or has vanished; of spans, their counts
  struct change changes[MOST_CHANGES];
};

struct comparison {
  const struct sides *sides;
  struct pairing pairing;
  struct change total;
  double deviations;  // that a row's change must reach
  int change_count;
  // Spans by their time in B. Otherwise the largest change in self first, and then in total.
  struct compared_row *rows;
  size_t row_count;
};

struct comparison comparison_create(const struct sides *sides);

// `self`, `total` or `p99`.
const char *change_name(const struct comparison *comparison, int change);

static inline double change_size(const struct change *change) {
  return change->rates[SIDE_B] - change->rates[SIDE_A];
}

static inline const struct symbol *row_symbol(const struct comparison *comparison,
                                              const struct compared_row *row) {
  return &comparison->pairing.symbols.items[row->symbol];
}

// Whether any of the row's changes is as large as --cutoff.
bool row_reaches_cutoff(const struct comparison *comparison, const struct compared_row *row);

void comparison_release(struct comparison *comparison);

#endif
