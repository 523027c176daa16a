#include "tools/dunlin/overhead/tail.h"

#include <math.h>

void tail_add_pair(struct tail *tail, const uint64_t *const counts[SIDES]) {
  size_t group = tail->pairs++ % TAIL_GROUPS;
  for (enum side side = OFF; side < SIDES; side++) {
    for (int i = 0; i < LOG_BUCKETS; i++) tail->counts[group][side][i] += counts[side][i];
  }
}

static double edge_below(uint32_t bucket) {
  if (bucket < LOG_BUCKETS_PER_OCTAVE) return bucket;
  return ldexp(LOG_BUCKETS_PER_OCTAVE + bucket % LOG_BUCKETS_PER_OCTAVE,
               (int)(bucket >> LOG_OCTAVE_BITS) - 1);
}

// Not a number with too few calls. Within a bucket the calls count as evenly spread.
static double p99_without(const struct tail *tail, enum side side, size_t left_out) {
  double counts[LOG_BUCKETS] = {0}, total = 0;
  for (size_t group = 0; group < TAIL_GROUPS; group++) {
    for (int i = 0; i < LOG_BUCKETS && group != left_out; i++) {
      counts[i] += (double)tail->counts[group][side][i];
      total += (double)tail->counts[group][side][i];
    }
  }
  if (total < (left_out == TAIL_GROUPS ? FEWEST_TAIL_CALLS : 1)) return NAN;
  uint32_t bucket = LOG_BUCKETS - 1;
  double above = total / 100;
  for (; above > counts[bucket]; bucket--) above -= counts[bucket];
  double top = edge_below(bucket + 1);
  return top - (top - edge_below(bucket)) * above / counts[bucket];
}

struct estimate tail_change(const struct tail *tail) {
  size_t groups = tail->pairs < TAIL_GROUPS ? tail->pairs : TAIL_GROUPS;
  if (groups < 2) return (struct estimate){0};
  double changes[TAIL_GROUPS], mean = 0, squares = 0;
  for (size_t group = 0; group < groups; group++) {
    changes[group] = log(p99_without(tail, ON, group) / p99_without(tail, OFF, group));
    mean += changes[group] / (double)groups;
  }
  for (size_t group = 0; group < groups; group++) squares += pow(changes[group] - mean, 2);
  double level[SIDES] = {p99_without(tail, OFF, TAIL_GROUPS), p99_without(tail, ON, TAIL_GROUPS)};
  return estimate_from_variance(level, squares * (double)(groups - 1) / (double)groups, groups);
}
