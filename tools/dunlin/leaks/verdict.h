// What a study comes to, in words: the answer, what it cannot tell, and what to do next.
#ifndef DUNLIN_TOOLS_DUNLIN_LEAKS_VERDICT_H
#define DUNLIN_TOOLS_DUNLIN_LEAKS_VERDICT_H

#include "tools/dunlin/leaks/study.h"

// An object with `verdict`, `summary` and `notes`.
json_t *verdict_of(struct study *study);

#endif
