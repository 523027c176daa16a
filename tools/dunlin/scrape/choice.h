// Which runs a scrape is about: those that are served, and that the request names.
#ifndef DUNLIN_TOOLS_DUNLIN_SCRAPE_CHOICE_H
#define DUNLIN_TOOLS_DUNLIN_SCRAPE_CHOICE_H

#include "tools/dunlin/follow/roster.h"
#include "tools/dunlin/query/scope.h"

struct choice {
  const struct scope *served;
  const struct scope *asked;
};

enum belonging { RUN_UNTOLD, RUN_CHOSEN, RUN_PASSED_OVER };

// Reads only the first flush of a segment, and nothing when every run is chosen.
enum belonging choice_judge(struct choice choice, const struct run_files *run);

// When the agent last wrote to the file, since the Unix epoch. 0 if it is gone.
uint64_t file_written_ns(const struct run_file *file);

static inline const struct run_file *last_file(const struct run_files *run) {
  return &run->files[run->count - 1];
}

#endif
