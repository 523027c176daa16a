// Which spans of one name count as slow. Histograms tell how many there are, but only to a bucket's
// width, and a whole kind of stall may lie in one bucket. So the spans that were kept place the
// threshold within its bucket.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_THRESHOLD_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_THRESHOLD_H

#include "agent/profile/model.h"
#include "tools/dunlin/query/span_selectors.h"

// In rising order of their keys.
struct length_cells {
  struct length_cell *items;
  size_t count, capacity;
};

// Start from zero.
struct threshold {
  struct length_cells of_ended, of_kept, of_running;

  // Set by threshold_settle.
  uint64_t ns;        // a span that takes this long or longer matches
  uint64_t requests;  // that ended in the range
  uint64_t matched;   // of those
  uint64_t kept;      // of those
  uint64_t running;   // others that match, which had not ended by the range's end

  uint32_t bucket;  // where it lies
  uint64_t in_bucket, matched_in_bucket, remainder;
};

void threshold_add_histogram(struct threshold *threshold, const struct histogram *histogram);
void threshold_add_span(struct threshold *threshold, const struct span_selectors *selectors,
                        uint64_t duration_ns, bool is_running);

// Also lets go of what was added. Without a threshold in `selectors`, all spans match.
void threshold_settle(struct threshold *threshold, const struct span_selectors *selectors);

// Adds a histogram's share of the matches to `values`, as enum span_value orders them.
void threshold_count_matches(struct threshold *threshold, const struct histogram *histogram,
                             uint64_t *values);

#endif
