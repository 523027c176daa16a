// Adds one segment's samples to a tree of stacks. Samples are first added up by context, so the
// work on the tree grows with the segment's distinct stacks and not with its samples.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_MERGE_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_MERGE_H

#include "tools/dunlin/query/latency.h"
#include "tools/dunlin/query/query.h"
#include "tools/dunlin/query/recording.h"
#include "tools/dunlin/query/symbols.h"
#include "tools/dunlin/query/tree.h"

// Sets self values only. Returns how many samples of the event the segment has, chosen or not.
// `latencies` may be NULL.
uint64_t merge_segment(struct segment *segment, const struct recording *recording,
                       const struct query *query, struct symbols *symbols, struct tree *stacks,
                       struct latencies *latencies);

#endif
