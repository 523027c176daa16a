// A study as JSON, from which the text is written too.
#ifndef DUNLIN_TOOLS_DUNLIN_LEAKS_FINDINGS_H
#define DUNLIN_TOOLS_DUNLIN_LEAKS_FINDINGS_H

#include "tools/dunlin/leaks/study.h"

json_t *findings_of(struct study *study);

#endif
