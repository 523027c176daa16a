// Findings for people.
#ifndef DUNLIN_TOOLS_DUNLIN_LEAKS_TEXT_H
#define DUNLIN_TOOLS_DUNLIN_LEAKS_TEXT_H

#include "tools/dunlin/support/human.h"
#include "tools/dunlin/support/json.h"

// Without `all`, only the largest sites and their innermost frames.
void leaks_write_text(FILE *out, json_t *runs, bool all);

// For `dunlin info`, from a run's counters: how large the process is, and how large it began.
// Empty when they do not say.
struct phrase leaks_growth_line(const json_t *counters);

#endif
