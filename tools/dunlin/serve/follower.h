// Keeps the metrics and the profiles' totals up with the folder, in short steps.
#ifndef DUNLIN_TOOLS_DUNLIN_SERVE_FOLLOWER_H
#define DUNLIN_TOOLS_DUNLIN_SERVE_FOLLOWER_H

#include "tools/dunlin/follow/roster.h"
#include "tools/dunlin/metrics/metrics.h"
#include "tools/dunlin/scrape/scrape.h"
#include "tools/dunlin/support/memory.h"

struct follower {
  const struct scope *served;
  struct roster roster;
  struct metrics *metrics;
  struct scrapes *scrapes;
  bool metrics_are_behind, scrapes_are_behind;
  struct builder fault;  // why nothing can be read; empty when something can, or nothing is there
  bool was_missing;
};

struct follower follower_create(const struct scope *served);
void follower_release(struct follower *follower);

// Lists the folder, and says so when it turns out to be missing or unreadable.
void follower_look(struct follower *follower);

// One step for each that is behind. True while one still is.
bool follower_step(struct follower *follower);

#endif
