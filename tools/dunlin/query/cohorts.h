// Parts of stacks' values that are kept apart by a GC pause's number: live objects by the
// generation that they come from, and allocations by the pause that followed them.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_COHORTS_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_COHORTS_H

#include "tools/dunlin/query/tree.h"

struct cohort {
  uint64_t number;
  uint32_t node;  // several cohorts may have the same number and node
  uint64_t bytes, objects;
};

// Start from zero, and free `items`.
struct cohorts {
  struct cohort *items;
  size_t count, capacity;
  uint64_t base;  // is added to the numbers, to keep those of different runs apart
};

// Adds to LIVE_GENERATION, in each row that `reduce` made of `stacks`, how many distinct numbers
// are behind the row. Without a reducer the rows are the stacks. Leaves no cohorts.
void cohorts_count_generations(struct cohorts *cohorts, const struct tree *stacks, reducer *reduce,
                               uint32_t frames, struct tree *result);

#endif
