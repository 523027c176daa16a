// The selectors that choose requests, and with them the samples that fell in those.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_SPAN_SELECTORS_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_SPAN_SELECTORS_H

#include "tools/dunlin/query/pattern.h"
#include "tools/dunlin/support/flags.h"

enum { WHOLE_IN_MILLIONTHS = 1000000, P99 = 990000, MOST_SPAN_LABELS = 16 };

// Start from zero.
struct span_selectors {
  struct patterns names;
  struct patterns traces;
  struct patterns labels;  // as KEY:VALUE
  bool has_threshold;
  bool is_threshold_implied;  // by the command, and not typed
  uint32_t percentile;        // in millionths; 0 when `least_ns` is the threshold
  uint64_t least_ns;
};

// A span's tags are its trace and its labels, which histograms know nothing of.
static inline bool selects_by_tags(const struct span_selectors *selectors) {
  return selectors->traces.count + selectors->labels.count > 0;
}

// The first flag that was given, such as `--span`, or NULL.
const char *span_selectors_given(const struct span_selectors *selectors);

// Unless the user says which requests to explain, they are those slower than p99.
void span_selectors_imply_threshold(struct span_selectors *selectors);

struct flag_set span_flags(struct span_selectors *selectors);

// Hidden flags for a command that cannot choose requests. `reason` says why.
struct flag_set span_flags_refused(const char *reason);

void span_selectors_release(struct span_selectors *selectors);

#endif
