// Quick compression, for what is made anew each time that it is read.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_GZIP_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_GZIP_H

#include "tools/dunlin/support/memory.h"

// Free the result's bytes.
struct builder gzipped(struct text data);

#endif
