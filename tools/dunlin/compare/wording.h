// How a comparison's rows are named, ordered and written for people.
#ifndef DUNLIN_TOOLS_DUNLIN_COMPARE_WORDING_H
#define DUNLIN_TOOLS_DUNLIN_COMPARE_WORDING_H

#include "tools/dunlin/compare/comparison.h"

// A row's rate or percentile, in its unit.
struct phrase rate_phrase(const struct comparison *comparison, double rate);

// `+12.5%`, with a `~` before it if it is within noise.
struct phrase change_phrase(const struct change *change);

// With `new`, `lock` or `thread` before what is not code.
void add_row_name(struct builder *name, const struct comparison *comparison,
                  const struct compared_row *row);

// As for qsort. Callers change along with the method that is the cause, but from a larger amount
// and so with less evidence. Among equals the callee comes first.
int rows_by_evidence(const struct compared_row *a, const struct compared_row *b, int change);

#endif
