#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_PPROF_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_PPROF_H

#include <stdio.h>

#include "tools/dunlin/formats/legend.h"

// Gzipped. The profile has its totals and is linked. Write errors stay in `out`.
void pprof_write(FILE *out, const struct profile *profile, const struct legend *legend);

#endif
