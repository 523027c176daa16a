// Notes on what makes two sides less comparable than they look.
#ifndef DUNLIN_TOOLS_DUNLIN_COMPARE_REMARKS_H
#define DUNLIN_TOOLS_DUNLIN_COMPARE_REMARKS_H

#include "tools/dunlin/compare/sides.h"

__attribute__((format(printf, 2, 3))) void remark(struct sides *sides, const char *format, ...);

// Once they are loaded.
void remark_on_sides(struct sides *sides);

#endif
