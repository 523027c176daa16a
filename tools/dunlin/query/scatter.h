// How much an amount would differ by chance in another recording of the same work. The samples are
// taken to arrive independently, so its variance is the sum of their squared weights.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_SCATTER_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_SCATTER_H

#include "tools/dunlin/query/query.h"
#include "tools/dunlin/query/recording.h"

// The variance of each node's self amount, in the query's value. Start from zero.
struct variances {
  double *items;
  size_t count, capacity;
};

void variances_add(struct variances *variances, uint32_t node, double variance);

static inline double variance_at(const struct variances *variances, uint32_t node) {
  return node < variances->count ? variances->items[node] : 0;
}

// For one segment's samples.
struct scatter {
  const struct segment *segment;
  const struct query *query;
  double grain;                     // in a collapsed file, what one sample seems to weigh
  const struct revision *revision;  // the latest that was needed
  uint64_t interval;                // in it
};

struct scatter scatter_start(const struct segment *segment, const struct recording *recording,
                             const struct query *query);

// What the sample adds to the variance. It is 0 for an exact count.
double scatter_of(struct scatter *scatter, const struct sample *sample);

#endif
