#include "agent/nativemem/mappings.h"

#include "agent/nativemem/residency.h"

enum { MOVES_AT_ONCE = 32, CHANGES_PER_ROUND = 1 << 16 };

// Where followed mappings were whose mremap is half noted.
static uintptr_t moving[MOVES_AT_ONCE];
static size_t moves;

static void account(const struct range *range, bool comes) {
  int64_t sign = comes ? 1 : -1;
  tracker_add_live(range->site, sign * (int64_t)range_bytes(range),
                   sign * range->mappings * range->weight * BLOCK_PARTS);
  (comes ? call_site_hold : call_site_release)(range->site);
}

static bool ends_move(uintptr_t from) {
  for (size_t i = 0; i < MOVES_AT_ONCE; i++) {
    if (moving[i] != from) continue;
    moving[i] = 0;
    return true;
  }
  return false;
}

static void clear(struct tracker *tracker, uintptr_t start, uintptr_t end) {
  tracker_count(tracker, TRACKER_LOST_BYTES, range_map_clear(&tracker->ranges, start, end));
}

static void apply(struct tracker *tracker, const struct mapping_change *change) {
  bool counts = change->weight && (!change->moved_from || ends_move(change->moved_from));
  if (!change->site && change->moved_from == change->start &&
      range_map_holds(&tracker->ranges, change->start)) {
    moving[moves++ % MOVES_AT_ONCE] = change->start;
  }
  clear(tracker, change->start, change->end);
  if (!change->site) return;
  if (counts) {
    struct range range = {change->start, change->end, change->site, 1, change->weight};
    tracker_tally(tracker, range.site, change->tid, change->span, range_bytes(&range),
                  range.weight);
    if (!range_map_add(&tracker->ranges, range)) {
      tracker_count(tracker, TRACKER_LOST_BYTES, range_bytes(&range));
    }
    tracker_raise_peak(range.site);
  }
  call_site_release(change->site);
}

void mappings_catch_up(struct tracker *tracker) {
  tracker->ranges.account = account;
  struct mapping_change change;
  for (int i = 0; i < CHANGES_PER_ROUND && mapping_queue_take(tracker->changes, &change); i++) {
    apply(tracker, &change);
  }
}

// From the last, so that clearing a hole moves only ranges that are done.
void mappings_measure(struct tracker *tracker) {
  for (size_t i = tracker->ranges.count; i--;) {
    struct range range = tracker->ranges.ranges[i];
    struct residency found = residency_of(range.start, range.end);
    uint64_t hole = found.hole_end - found.hole_start;
    range.site->absent_bytes += (found.absent_bytes - hole) * range.weight;
    if (hole) clear(tracker, found.hole_start, found.hole_end);
  }
}
