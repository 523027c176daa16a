// A run's name for Pyroscope: `service{key=value,key=value}`, in which nothing can be escaped.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_SERIES_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_SERIES_H

#include "agent/recording/reader.h"
#include "tools/dunlin/support/memory.h"

// What the server would refuse or misread becomes `_`. Gives how many labels did not fit.
size_t series_add_name(struct builder *name, const struct segment *run);

#endif
