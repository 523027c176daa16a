// What the hooks use on every call. It lasts as long as the process.
//
// A thread has no storage of its own, since that may call malloc. It uses the lane that its thread
// pointer gives. Threads that share a lane may lose each other's updates of the distance to the
// next sample, which has no memory and so stays fair.
//
// Invariant: once sampler_close has returned true, no thread is between sampler_enter and
// sampler_leave with the tracker.
// Progress: wait-free. Only the background thread opens, closes and waits.
#ifndef DUNLIN_AGENT_NATIVEMEM_SAMPLER_H
#define DUNLIN_AGENT_NATIVEMEM_SAMPLER_H

#include <stdalign.h>

#include "agent/nativemem/arch_x86_64.h"
#include "agent/nativemem/block_table.h"
#include "lockfree/pages.h"

enum { LANE_BITS = 10, INTERVAL_EXACT = 1 };

struct lane {
  alignas(CACHE_LINE) _Atomic(int64_t) distance;
  _Atomic(uint64_t) random;
  _Atomic(int64_t) last_cost;
  _Atomic(uint32_t) inside;
};

struct sampler {
  _Atomic(uint64_t) interval;  // 0 while off
  _Atomic(struct tracker *) tracker;
  struct lane lanes[1 << LANE_BITS];
  struct block_filter filter;
};

extern __attribute__((visibility("hidden"))) struct sampler sampler;

static inline struct lane *sampler_lane(void) {
  return &sampler.lanes[arch_thread_pointer() * 0x9e3779b97f4a7c15U >> (64 - LANE_BITS)];
}

static inline uint64_t sampler_interval(void) {
  return atomic_load_explicit(&sampler.interval, memory_order_relaxed);
}

// Counts an allocation. True when it is to be sampled, and sampler_draw must follow.
static inline bool sampler_is_due(size_t size) {
  uint64_t interval = sampler_interval();
  if (interval <= INTERVAL_EXACT) return interval;
  struct lane *lane = sampler_lane();
  int64_t distance = atomic_load_explicit(&lane->distance, memory_order_relaxed) - (int64_t)size;
  atomic_store_explicit(&lane->distance, distance, memory_order_relaxed);
  return distance <= 0;
}

static inline bool sampler_may_follow(const void *block) {
  return block_filter_may_hold(&sampler.filter, (uintptr_t)block);
}

// Sets the distance to the lane's next sample. Gives a seed for the caller's own draws.
uint64_t sampler_draw(struct lane *lane, uint64_t interval);

// NULL when it is closed, and there is no need to leave.
struct tracker *sampler_enter(struct lane *lane);
void sampler_leave(struct lane *lane);

// The rest is for the background thread.

void sampler_open(struct tracker *tracker);
void sampler_set_interval(uint64_t interval);

// False when a thread is still inside at the monotonic deadline. It is closed all the same.
bool sampler_close(int64_t deadline);

#endif
