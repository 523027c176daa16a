// Writes a comparison, for people or as JSON.
#ifndef DUNLIN_TOOLS_DUNLIN_COMPARE_WRITERS_H
#define DUNLIN_TOOLS_DUNLIN_COMPARE_WRITERS_H

#include "tools/dunlin/compare/gate.h"

void comparison_write_text(FILE *out, const struct comparison *comparison);

// `gate` may be NULL.
void comparison_write_json(FILE *out, const struct comparison *comparison, const struct gate *gate);

#endif
