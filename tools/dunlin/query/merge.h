// Adds one segment's samples to a tree of stacks. Samples are first added up by context, so the
// work on the tree grows with the segment's distinct stacks and not with its samples.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_MERGE_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_MERGE_H

#include "tools/dunlin/query/cohorts.h"
#include "tools/dunlin/query/latency.h"
#include "tools/dunlin/query/query.h"
#include "tools/dunlin/query/scatter.h"
#include "tools/dunlin/query/snapshots.h"
#include "tools/dunlin/query/span_window.h"
#include "tools/dunlin/query/symbols.h"
#include "tools/dunlin/query/tree.h"

// The last four may be NULL.
struct merge_target {
  struct symbols *symbols;
  struct tree *stacks;  // gets self values only
  struct latencies *latencies;
  struct cohorts *cohorts;
  struct span_window *requests;  // which the samples must have fallen in
  struct variances *variances;
};

// Returns how many samples of the event the segment has, chosen or not.
uint64_t merge_segment(struct segment *segment, const struct recording *recording,
                       const struct query *query, struct merge_target target);

// Adds the query's levels instead. By minute, they count for that of `time_ns`.
void merge_snapshot(const struct snapshot *snapshot, uint64_t time_ns,
                    const struct recording *recording, const struct query *query,
                    struct merge_target target);

#endif
