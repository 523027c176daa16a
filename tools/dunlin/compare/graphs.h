// Writes a comparison as a differential flame graph.
#ifndef DUNLIN_TOOLS_DUNLIN_COMPARE_GRAPHS_H
#define DUNLIN_TOOLS_DUNLIN_COMPARE_GRAPHS_H

#include "tools/dunlin/compare/comparison.h"

// Scales A's amounts in the pairing's stacks.
void comparison_write_collapsed(FILE *out, struct comparison *comparison);

void comparison_write_page(FILE *out, const struct comparison *comparison);

#endif
