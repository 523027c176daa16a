// How much a sampled allocation stands for, and how far apart to take them. No JVM, no shared
// state.
#ifndef DUNLIN_AGENT_ALLOC_WEIGHT_H
#define DUNLIN_AGENT_ALLOC_WEIGHT_H

#include <stdint.h>

#include "agent/threads/thread.h"
#include "lockfree/site_table.h"

enum { JVM_DEFAULT_INTERVAL = 512 << 10, LARGEST_INTERVAL = 1 << 30 };

// The first samples are spared the ceiling, so that a short program has enough of them.
enum { MOST_SAMPLES_A_SECOND = 125, SAMPLES_BEFORE_CEILING = 500 };

// For an object of `size` bytes, sampled at a mean distance of `interval` bytes. The count of
// objects is rounded up or down by chance, drawn from `random`, so that sums stay unbiased.
struct site_totals weight_of(uint64_t size, uint64_t interval, uint64_t *random);

// JDK 11 samples too often after a large object. So the bytes that such samples of a thread lately
// stood for besides themselves are held against those that really lay between them. `gap` bytes lay
// between this object and the sample before.
struct site_totals weight_balanced(struct weight_balance *balance, uint64_t size, uint64_t interval,
                                   uint64_t gap, uint64_t *random);

// Raises a weight of under `least` bytes to that, or by chance drops it, so that sums stay
// unbiased.
struct site_totals weight_thinned(struct site_totals weight, uint64_t least, uint64_t *random);

// The bytes to the next sample. At least 1.
uint64_t weight_distance(uint64_t interval, uint64_t *random);

// The multiple of `base` that keeps a program that allocated `bytes` in `ns` under the ceiling.
uint64_t weight_interval_for(uint64_t base, uint64_t bytes, int64_t ns);

#endif
