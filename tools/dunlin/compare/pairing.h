// Both sides' stacks in one tree, where frames that are spelled alike are one.
#ifndef DUNLIN_TOOLS_DUNLIN_COMPARE_PAIRING_H
#define DUNLIN_TOOLS_DUNLIN_COMPARE_PAIRING_H

#include "tools/dunlin/compare/sides.h"

// A node's values: each side's amount, and then each side's variance in its unit.
enum { PAIRED_AMOUNT = 0, PAIRED_VARIANCE = SIDES };

struct pairing {
  struct symbols symbols;
  struct tree stacks;  // with totals, and linked. It has one group; a thread is a first frame
  uint32_t group;
  double variance_units[SIDES];
  double intervals[SIDES];  // 1 for an event that has none, and 0 if it is unknown
  struct id_map by_name;
};

struct pairing pairing_create(const struct sides *sides);

// The pairing's symbol for one of a side's.
uint32_t pairing_symbol(struct pairing *pairing, const struct symbol *symbol);

// The weight of one of the samples behind a side's amount in `values`. Where it has none, that is
// what the other side's would have weighed at its interval, or else its usual one.
double pairing_weight(const struct pairing *pairing, const uint64_t values[ROW_VALUES], int side);

void pairing_release(struct pairing *pairing);

#endif
