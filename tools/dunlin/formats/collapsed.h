// The lines of collapsed stacks, which a comparison writes too.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_COLLAPSED_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_COLLAPSED_H

#include <stdio.h>

#include "tools/dunlin/query/symbols.h"
#include "tools/dunlin/query/tree.h"

struct collapsed_stacks {
  const struct tree *tree;  // linked
  const struct symbols *symbols;
  int first_value, value_count;  // of each node's self values, those that end its line
  bool is_estimate;
};

void collapsed_write(FILE *out, const struct collapsed_stacks *stacks);

#endif
