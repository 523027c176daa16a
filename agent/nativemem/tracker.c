#include "agent/nativemem/tracker.h"

#include <sys/param.h>

#include "agent/nativemem/blocks.h"
#include "agent/nativemem/sampler.h"
#include "agent/recording/recorder.h"

enum { TALLY_STACK_MEMORY = 129, MOST_WALK_STACKS = 256 };

struct tracker *tracker_create(size_t memory, struct doorbell *background) {
  struct tracker *tracker = pages_reserve(sizeof *tracker);
  if (!tracker) return NULL;
  size_t part = (memory - sizeof sampler) / 32;
  size_t sites = MIN(8 * part / (CALL_SITE_MEMORY + RECORDER_LEVEL_MEMORY), MOST_BLOCK_SITES);
  size_t tallies = MAX(64, 2 * part / (CALL_SITE_MEMORY + TALLY_STACK_MEMORY));
  size_t walks = MIN(MAX(2, 3 * part / WALK_STACK_SIZE), MOST_WALK_STACKS);
  tracker->blocks = block_table_create(10 * part, &sampler.filter);
  tracker->sites = call_sites_create(sites, 6 * part);
  tracker->tallies = call_sites_create(tallies, tallies * TALLY_STACK_MEMORY);
  tracker->changes = mapping_queue_create(part / MAPPING_CHANGE_MEMORY);
  tracker->walk_stacks = pool_create(WALK_STACK_SIZE, walks);
  tracker->ranges.capacity = part / sizeof(struct range);
  tracker->ranges.ranges = pages_reserve(tracker->ranges.capacity * sizeof(struct range));
  tracker->fixed_memory = sizeof sampler + 12 * part;
  tracker->background = background;
  static uint64_t sessions;
  tracker->session = ++sessions;
  atomic_init(&tracker->mapping_stretch, 1);
  atomic_init(&tracker->may_wake, true);
  if (tracker->blocks && tracker->sites && tracker->tallies && tracker->changes &&
      tracker->walk_stacks && tracker->ranges.ranges) {
    return tracker;
  }
  tracker_destroy(tracker);
  return NULL;
}

void tracker_destroy(struct tracker *tracker) {
  block_table_destroy(tracker->blocks);
  call_sites_destroy(tracker->sites);
  call_sites_destroy(tracker->tallies);
  mapping_queue_destroy(tracker->changes);
  pool_destroy(tracker->walk_stacks);
  if (tracker->ranges.ranges) {
    pages_release(tracker->ranges.ranges, tracker->ranges.capacity * sizeof(struct range));
  }
  pages_release(tracker, sizeof *tracker);
}

size_t tracker_memory(const struct tracker *tracker) {
  return tracker->fixed_memory + call_sites_memory(tracker->sites) +
         call_sites_memory(tracker->tallies) +
         pool_high_water(tracker->walk_stacks) * WALK_STACK_SIZE;
}

void tracker_add_live(struct call_site *site, int64_t bytes, int64_t block_parts) {
  atomic_fetch_add_explicit(&site->live_bytes, bytes, memory_order_relaxed);
  atomic_fetch_add_explicit(&site->live_blocks, block_parts, memory_order_relaxed);
}

// Bounded: each failure means that the peak has risen.
void tracker_raise_peak(struct call_site *site) {
  int64_t live = atomic_load_explicit(&site->live_bytes, memory_order_relaxed);
  int64_t peak = atomic_load_explicit(&site->peak_bytes, memory_order_relaxed);
  while (peak < live &&
         !atomic_compare_exchange_strong_explicit(&site->peak_bytes, &peak, live,
                                                  memory_order_relaxed, memory_order_relaxed)) {
  }
}

void tracker_tally(struct tracker *tracker, struct call_site *site, uint32_t tid, uint64_t span,
                   uint64_t bytes, uint64_t calls) {
  uint64_t words[] = {(uint64_t)call_sites_number(tracker->sites, site) << 32 | tid, span};
  bool was_added;
  struct call_site *tally = call_sites_find(tracker->tallies, words, 2, &was_added);
  if (was_added) call_site_hold(site);
  atomic_fetch_add_explicit(&(tally ? tally : site)->bytes, bytes, memory_order_relaxed);
  atomic_fetch_add_explicit(&(tally ? tally : site)->calls, calls, memory_order_relaxed);
  if (tally) call_site_release(tally);
  if (call_sites_are_crowded(tracker->tallies)) tracker_wake_background(tracker);
}
