// Which runs a scrape is about: those that are served, and that the request names.
#ifndef DUNLIN_TOOLS_DUNLIN_SCRAPE_CHOICE_H
#define DUNLIN_TOOLS_DUNLIN_SCRAPE_CHOICE_H

#include "tools/dunlin/follow/glance.h"
#include "tools/dunlin/query/scope.h"

struct choice {
  const struct scope *served;
  const struct scope *asked;
};

enum belonging { RUN_UNTOLD, RUN_CHOSEN, RUN_PASSED_OVER };

// Reads only the first flush of a segment, and nothing when every run is chosen.
enum belonging choice_judge(struct choice choice, const struct run_files *run);

#endif
