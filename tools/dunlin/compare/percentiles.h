// Compares how long the spans of each name took. A percentile has changed when the two sides'
// confidence intervals do not meet. Those go by ranks, so they hold for any distribution.
#ifndef DUNLIN_TOOLS_DUNLIN_COMPARE_PERCENTILES_H
#define DUNLIN_TOOLS_DUNLIN_COMPARE_PERCENTILES_H

#include "tools/dunlin/compare/comparison.h"

// Gives the comparison its rows.
void compare_percentiles(struct comparison *comparison);

#endif
