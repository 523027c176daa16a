#include "tools/dunlin/follow/sums.h"

#include <sys/param.h>

#include "tools/dunlin/query/merge.h"

static struct merge_target target_of(struct profile *profile) {
  return (struct merge_target){.symbols = &profile->symbols, .stacks = &profile->tree};
}

static void note_stretch(struct profile *profile, const struct trail *trail) {
  const struct event *event = profile->query->event;
  struct range range = trail_range(trail), *all = &profile->range;
  all->from_ns = all->to_ns == 0 ? range.from_ns : MIN(all->from_ns, range.from_ns);
  all->to_ns = MAX(all->to_ns, range.to_ns);
  profile->is_recorded |= segment_records(trail->segment, event);
  if (event->has_interval) coverage_add(&profile->coverage, trail->segment, event, range);
}

void sums_add_stretch(struct profile *profile, const struct trail *trail,
                      const struct scope *scope) {
  const struct query *query = profile->query;
  note_stretch(profile, trail);
  if (event_is_level(kind_of(query->event))) return;
  if (query_is_exact_time(query)) {
    timing_add_segment(&profile->timing, trail->segment, trail_range(trail));
  }
  if (trail->segment->totals[kind_of(query->event)].records == 0) return;
  struct recording whole = {.scope = scope, .wanted = {0, UINT64_MAX}};
  segment_rewind(trail->segment);
  merge_segment(trail->segment, &whole, query, target_of(profile));
}

void sums_add_levels(struct profile *profile, const struct trail *trail,
                     const struct scope *scope) {
  if (query_levels(profile->query) == NULL || trail->levels.count == 0) return;
  struct recording whole = {.scope = scope, .wanted = {0, UINT64_MAX}};
  struct snapshot snapshot = {trail->segment, trail->segment->identity.end_ns, trail->levels};
  merge_snapshot(&snapshot, snapshot.until_ns, &whole, profile->query, target_of(profile));
}

void sums_finish(struct profile *profile) {
  tree_add_up(&profile->tree);
  tree_link(&profile->tree);
  memcpy(profile->totals, profile->tree.nodes[TREE_ROOT].total, sizeof profile->totals);
}
