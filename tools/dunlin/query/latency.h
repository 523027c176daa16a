// How long calls took, for each group and symbol. Memory follows the buckets that are in use.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_LATENCY_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_LATENCY_H

#include "agent/base/id_map.h"
#include "agent/profile/model.h"

enum { QUANTILE_MEDIAN = 1, QUANTILE_P99 = 2, QUANTILE_MAX = 4, QUANTILES = 5 };

// From the shortest call to the longest.
extern const struct quantile {
  const char *heading;
  const char *json_name;
  uint64_t thousandths;
} quantiles[QUANTILES];

// The place, from 1, of the first call that at least this share of all do not exceed, which is
// also HdrHistogram's rule.
uint64_t quantile_rank(const struct quantile *quantile, uint64_t count);

struct latency {
  uint64_t count;  // of calls that ended
  uint64_t ns[QUANTILES];
  size_t first_bucket;
};

// Ids start at 1.
struct latencies {
  struct latency *items;
  size_t count, capacity;
  struct id_map by_owner;

  struct latency_bucket *buckets;
  size_t bucket_count, bucket_capacity;
  struct id_map bucket_ids;
};

struct latencies latencies_create(void);

// `group` and `method` are symbols.
void latencies_add(struct latencies *latencies, uint32_t group, uint32_t method,
                   const struct histogram *histogram);

// Works out the quantiles. Nothing can be added afterwards.
void latencies_finish(struct latencies *latencies);

// NULL when no call ended.
const struct latency *latencies_find(const struct latencies *latencies, uint32_t group,
                                     uint32_t method);

// After latencies_finish, how long the call took that is at this place from the shortest, from 1.
uint64_t latencies_at(const struct latencies *latencies, uint32_t group, uint32_t method,
                      uint64_t rank);

void latencies_release(struct latencies *latencies);

#endif
