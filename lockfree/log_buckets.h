// The buckets of every histogram: 32 to each power of two, so that a bucket's middle is within 1.6%
// of all that it holds. Their numbers are written to recordings, so they never change.
#ifndef DUNLIN_LOCKFREE_LOG_BUCKETS_H
#define DUNLIN_LOCKFREE_LOG_BUCKETS_H

#include <stdint.h>

enum {
  LOG_OCTAVE_BITS = 5,
  LOG_BUCKETS_PER_OCTAVE = 1 << LOG_OCTAVE_BITS,
  LOG_OCTAVES = 52,  // in nanoseconds, over two years
  LOG_BUCKETS = LOG_OCTAVES * LOG_BUCKETS_PER_OCTAVE,
};

// Values below 64 have a bucket each. The last bucket takes all that is larger.
static inline uint32_t log_bucket_of(uint64_t value) {
  uint32_t shift = 63 - LOG_OCTAVE_BITS - (uint32_t)__builtin_clzll(value | LOG_BUCKETS_PER_OCTAVE);
  uint32_t bucket = (shift << LOG_OCTAVE_BITS) + (uint32_t)(value >> shift);
  return bucket < LOG_BUCKETS ? bucket : LOG_BUCKETS - 1;
}

static inline uint64_t log_bucket_middle(uint32_t bucket) {
  if (bucket < 2 * LOG_BUCKETS_PER_OCTAVE) return bucket;
  uint32_t shift = (bucket >> LOG_OCTAVE_BITS) - 1;
  uint64_t lowest = (uint64_t)(bucket % LOG_BUCKETS_PER_OCTAVE + LOG_BUCKETS_PER_OCTAVE) << shift;
  return lowest + ((uint64_t)1 << (shift - 1));
}

#endif
