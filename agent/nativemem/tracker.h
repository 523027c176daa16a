// All that native memory's tracking holds from being switched on to being switched off.
// Hooks reach it through sampler_enter.
#ifndef DUNLIN_AGENT_NATIVEMEM_TRACKER_H
#define DUNLIN_AGENT_NATIVEMEM_TRACKER_H

#include "agent/nativemem/block_table.h"
#include "agent/nativemem/call_sites.h"
#include "agent/nativemem/mapping_queue.h"
#include "agent/nativemem/range_map.h"
#include "agent/os/doorbell.h"
#include "lockfree/pool.h"

// What a site's stack starts with.
enum allocator {
  BY_MALLOC,
  BY_CALLOC,
  BY_REALLOC,
  BY_POSIX_MEMALIGN,
  BY_ALIGNED_ALLOC,
  BY_MEMALIGN,
  BY_VALLOC,
  BY_PVALLOC,
  BY_NEW,
  BY_NEW_ARRAY,
  BY_MMAP,  // from here on they make mappings
  BY_MREMAP,
  BY_PTHREAD_CREATE,
  ALLOCATOR_COUNT
};

enum tracker_count {
  TRACKER_SAMPLES,
  TRACKER_PASSED_CALLS,  // an estimate of those that were only counted
  TRACKER_HOOK_NS,
  TRACKER_LOST_STACKS,
  TRACKER_LOST_CHANGES,  // to the address space
  TRACKER_LOST_BYTES,    // allocated, but not followed
  TRACKER_COUNTS
};

enum { WALK_STACK_SIZE = 24 << 10, LEAST_TRACKER_MEMORY = 512 << 10 };

struct tracker {
  struct block_table *blocks;
  struct call_sites *sites;
  // One thread's bytes and calls at one site, in one span. Its stack is two words: the site's
  // number above the thread's id, and the span. It holds that site.
  struct call_sites *tallies;
  struct mapping_queue *changes;
  struct pool *walk_stacks;
  struct doorbell *background;
  uint64_t session;                   // never repeats
  _Atomic(uint32_t) least_rate;       // see blocks.h
  _Atomic(uint32_t) mapping_stretch;  // one in so many small mappings is taken
  atomic_size_t new_sites;            // in this round
  atomic_bool may_wake, has_thinned;
  _Atomic(uint64_t) counts[TRACKER_COUNTS];
  // The background thread's.
  struct range_map ranges;
  size_t fixed_memory;
};

// Stays within `memory` bytes, with its sites' levels. NULL on failure.
struct tracker *tracker_create(size_t memory, struct doorbell *background);
void tracker_destroy(struct tracker *tracker);
size_t tracker_memory(const struct tracker *tracker);

static inline void tracker_count(struct tracker *tracker, enum tracker_count count,
                                 uint64_t amount) {
  atomic_fetch_add_explicit(&tracker->counts[count], amount, memory_order_relaxed);
}

static inline uint64_t tracker_counted(const struct tracker *tracker, enum tracker_count count) {
  return atomic_load_explicit(&tracker->counts[count], memory_order_relaxed);
}

// At most once a round.
static inline void tracker_wake_background(struct tracker *tracker) {
  if (atomic_load_explicit(&tracker->may_wake, memory_order_relaxed) &&
      atomic_exchange_explicit(&tracker->may_wake, false, memory_order_relaxed)) {
    doorbell_ring(tracker->background);
  }
}

// A site's live blocks are counted in these parts, as a sampled one stands for a fraction too.
enum { BLOCK_PARTS = 256 };

// Any thread, for a site that is held.
void tracker_add_live(struct call_site *site, int64_t bytes, int64_t block_parts);
void tracker_raise_peak(struct call_site *site);
void tracker_tally(struct tracker *tracker, struct call_site *site, uint32_t tid, uint64_t span,
                   uint64_t bytes, uint64_t calls);

#endif
