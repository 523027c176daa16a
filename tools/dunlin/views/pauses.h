// The report of GC pauses, whose rows are written as they are read.
#ifndef DUNLIN_TOOLS_DUNLIN_VIEWS_PAUSES_H
#define DUNLIN_TOOLS_DUNLIN_VIEWS_PAUSES_H

#include "tools/dunlin/query/pause_list.h"
#include "tools/dunlin/views/report.h"

// `plan` is from pause_list_plan.
enum status pauses_write_text(FILE *out, const struct report *report, struct recording *recording,
                              const bool *plan);
enum status pauses_write_json(FILE *out, const struct report *report, struct recording *recording,
                              const bool *plan);

static inline bool pause_reaches_cutoff(const struct profile *profile,
                                        const struct gc_pause *pause) {
  return percent_of(pause->ns, profile->totals[GC_NS]) >= profile->query->cutoff_percent;
}

static inline bool pauses_have_allocations(const struct profile *profile) {
  return profile->exactness.was_counting || profile->exactness.was_sampling;
}

// From the shortest pause to the longest, which is exact and bounds the others.
struct latency pause_lengths(const struct profile *profile);

#endif
