// Follows one run, and holds the values of its series.
#ifndef DUNLIN_TOOLS_DUNLIN_METRICS_WATCH_H
#define DUNLIN_TOOLS_DUNLIN_METRICS_WATCH_H

#include "tools/dunlin/follow/trail.h"
#include "tools/dunlin/metrics/figures.h"
#include "tools/dunlin/metrics/recount.h"
#include "tools/dunlin/query/scope.h"

struct watch {
  struct trail trail;
  bool has_stepped_back;
  struct run_ledger *recount;  // only for a run without a ledger

  char *labels;  // NULL until the run's facts have been read
  char *info_labels;
  uint64_t start_ns;
  uint64_t written_ns;  // the end of what it has recorded
  uint64_t alive_ns;    // when it is last known to have run
  bool is_running;
  bool is_unreadable;
  bool is_listed;
  struct figures figures;
  struct named named;
};

enum watch_status {
  WATCH_CAUGHT_UP,
  WATCH_BEHIND,
  WATCH_OVER,  // it ended more than five minutes ago
  WATCH_OUT_OF_SCOPE,
};

// Whether a run ended more than five minutes ago, as far as its last file tells without reading it.
bool run_is_long_over(const struct run_files *run, uint64_t now_ns);

struct watch *watch_create(const struct run_files *run, size_t *spare_series);

// Reads at most one segment. `run` is NULL when the folder no longer has it.
enum watch_status watch_follow(struct watch *watch, const struct run_files *run,
                               const struct scope *served, uint64_t now_ns);

void watch_free(struct watch *watch);

#endif
