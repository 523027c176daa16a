// A profile with the sample types that Go's runtime gives it, which scrapers match by name.
#ifndef DUNLIN_TOOLS_DUNLIN_SCRAPE_GO_PROFILE_H
#define DUNLIN_TOOLS_DUNLIN_SCRAPE_GO_PROFILE_H

#include <stdio.h>

#include "tools/dunlin/query/profile.h"

struct go_profile {
  const struct profile *profile;  // without an event, it is of goroutines
  const char *shown_first;        // a sample type, or NULL for the last
  struct text comment;
};

void pprof_write_as_go(FILE *out, const struct go_profile *go);

#endif
