// `--fail-above`: whether anything grew by more than a limit, and beyond noise.
#ifndef DUNLIN_TOOLS_DUNLIN_COMPARE_GATE_H
#define DUNLIN_TOOLS_DUNLIN_COMPARE_GATE_H

#include "tools/dunlin/compare/comparison.h"

enum gate_verdict {
  GATE_PASSED,
  GATE_UNDECIDED,  // noise could hide a growth of the limit's size
  GATE_FAILED,
  GATE_EMPTY,  // there is nothing to compare
};

struct excess {
  const struct compared_row *row;  // NULL for the total
  int change;
};

struct gate {
  double limit_percent;
  enum gate_verdict verdict;
  double resolution_percent;  // the most that noise could hide; may be infinite
  struct excess *excesses;    // to be freed. The total, then selves, then the best evidence first
  size_t excess_count;
};

struct gate gate_judge(const struct comparison *comparison, double limit_percent);

static inline const struct change *excess_change(const struct comparison *comparison,
                                                 struct excess excess) {
  return excess.row != NULL ? &excess.row->changes[excess.change] : &comparison->total;
}

// Says the verdict on standard error, and gives the exit status.
enum status gate_tell(const struct gate *gate, const struct comparison *comparison);

#endif
