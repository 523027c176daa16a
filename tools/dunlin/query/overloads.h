// Gives overloads names of their own, and leaves every other name short.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_OVERLOADS_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_OVERLOADS_H

#include "tools/dunlin/query/symbols.h"

// `A.f` becomes `A.f(List)`, or where that is not enough, `A.f(java.util.List):void`. Ids stay, but
// a renamed symbol cannot be found by its name.
void overloads_tell_apart(struct symbols *symbols);

#endif
