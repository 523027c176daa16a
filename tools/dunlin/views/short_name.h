// Names that fit a narrow screen.
#ifndef DUNLIN_TOOLS_DUNLIN_VIEWS_SHORT_NAME_H
#define DUNLIN_TOOLS_DUNLIN_VIEWS_SHORT_NAME_H

#include <stdio.h>

#include "agent/base/text.h"

// Keeps the last two parts of each name in the text: `java.util.Map.get` becomes `j.u.Map.get`.
void short_name_write(FILE *out, struct text names);

#endif
