#include "tools/dunlin/query/snapshots.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/query/runs.h"

// JVMs write at different moments, and those that are stopped together do not end together.
static const uint64_t GRACE_NS = 5 * NS_PER_SECOND;

static void take_in(struct snapshot *snapshot, const struct sample *sample) {
  if (!level_state_update(&snapshot->state, sample)) out_of_memory();
}

struct snapshot snapshot_take(struct segment *segment, uint64_t until_ns) {
  struct snapshot snapshot = {segment, until_ns, {0}};
  segment_rewind(segment);
  for (struct sample sample; segment_next_sample(segment, &sample);) {
    if (sample.time_ns < until_ns) take_in(&snapshot, &sample);
  }
  return snapshot;
}

// Levels are dated as they are written, so they come in the order of time.
void snapshots_at_steps(struct segment *segment, struct range range, uint64_t step_ns,
                        snapshot_visitor *visit, void *state) {
  uint64_t start_ns = MAX(segment->identity.start_ns, range.from_ns);
  uint64_t end_ns = MIN(segment->identity.end_ns + 1, range.to_ns);
  struct snapshot snapshot = {segment, (start_ns / step_ns + 1) * step_ns, {0}};
  segment_rewind(segment);
  for (struct sample sample; snapshot.until_ns < end_ns;) {
    bool has_more = segment_next_sample(segment, &sample);
    if (has_more && !event_is_level(sample.event)) continue;
    while (snapshot.until_ns < end_ns && (!has_more || snapshot.until_ns <= sample.time_ns)) {
      visit(state, &snapshot);
      snapshot.until_ns += MIN(step_ns, end_ns - snapshot.until_ns);
    }
    if (has_more) take_in(&snapshot, &sample);
  }
  level_state_release(&snapshot.state);
}

uint64_t segment_last_on(const struct segment *segment, const struct event *event,
                         uint64_t before_ns) {
  for (size_t i = segment->revision_count; i-- > 0;) {
    const struct revision *revision = &segment->revisions[i];
    if (revision_overlaps(revision, segment->identity.start_ns, before_ns) &&
        revision_number(revision, event->interval_property) != 0) {
      return MIN(revision->to_ns, before_ns);
    }
  }
  return 0;
}

// Where one run's latest state is.
struct candidate {
  size_t entry;
  uint64_t until_ns;  // 0: it has none
  uint64_t time_ns;   // the same, but within the segment
  struct range run;   // as far as it reaches before --to
  bool is_off, has_ended;
};

// Searches the run's entries from `end` back to `first`.
static struct candidate find_candidate(const struct recording *recording, const struct event *event,
                                       size_t first, size_t end, bool *was_ever_on) {
  const struct segment_entry *entries = recording->list.entries;
  uint64_t to_ns = recording->wanted.to_ns;
  struct candidate found = {.run.from_ns = entries[first].identity.start_ns};
  for (size_t i = end; i-- > first;) {
    if (entries[i].identity.start_ns >= to_ns) continue;
    struct segment *segment = recording_peek(recording, i);
    if (segment == NULL) continue;
    bool has_facts = segment->revision_count > 0;
    bool knows_event = segment_property(segment, event->interval_property) != NULL;
    *was_ever_on |= knows_event;
    if (found.run.to_ns == 0) {
      found.run.to_ns = segment->identity.end_ns;
      found.has_ended = segment->ended_cleanly;
    }
    found.entry = i;
    found.until_ns = segment_last_on(segment, event, to_ns);
    found.time_ns = MIN(found.until_ns, segment->identity.end_ns);
    found.is_off |= has_facts && found.until_ns != to_ns;
    segment_free(segment);
    if (found.until_ns != 0 || (has_facts && (!knows_event || to_ns != UINT64_MAX))) break;
  }
  return found;
}

// `latest_start_ns` tells a JVM that was restarted from one that was stopped with the others.
static bool had_ended(const struct candidate *candidate, const struct recording *recording,
                      uint64_t moment_ns, uint64_t latest_start_ns) {
  uint64_t end_ns = candidate->run.to_ns;
  if (end_ns >= moment_ns) return false;
  bool is_near_the_end = recording->wanted.to_ns >= recording->recorded.to_ns;
  return moment_ns - end_ns > GRACE_NS ||
         (candidate->has_ended && (end_ns <= latest_start_ns || !is_near_the_end));
}

struct census census_take(const struct recording *recording, const struct event *event,
                          enum census_rule rule) {
  const struct segment_entry *entries = recording->list.entries;
  size_t entry_count = recording->list.count, count = 0;
  struct census census = {.until_ns = allocate(entry_count, sizeof *census.until_ns)};
  struct candidate *candidates = allocate(entry_count, sizeof *candidates);
  uint64_t latest_start_ns = 0;
  for (size_t first = 0, end = 0; first < entry_count; first = end) {
    end = recording_run_end(recording, first);
    if (!recording->chosen[first]) continue;
    candidates[count] = find_candidate(recording, event, first, end, &census.was_ever_on);
    if (candidates[count].until_ns == 0) continue;
    census.moment_ns = MAX(census.moment_ns, candidates[count].time_ns);
    latest_start_ns = MAX(latest_start_ns, entries[first].identity.start_ns);
    count++;
  }
  bool is_given = recording->wanted.to_ns != UINT64_MAX;
  if (is_given || count == 0) {
    census.moment_ns = MIN(recording->wanted.to_ns, recording->recorded.to_ns);
    rule = CENSUS_RECORDING;
  }
  for (const struct candidate *each = candidates; each < candidates + count; each++) {
    bool is_earlier = had_ended(each, recording, census.moment_ns, latest_start_ns);
    bool is_stale = each->is_off && (is_given || census.moment_ns - each->time_ns > GRACE_NS);
    census.left_out += is_earlier && rule != CENSUS_ALL;
    if ((is_earlier && rule != CENSUS_ALL) || (is_stale && rule == CENSUS_RECORDING)) continue;
    census.until_ns[each->entry] = each->until_ns;
    census.runs++;
    census.switched_off += each->is_off;
    census.earlier += is_earlier;
  }
  free(candidates);
  return census;
}

struct tour {
  const struct census *census;
  const struct segment_entry *entries;
  snapshot_visitor *visit;
  void *state;
};

static void visit_segment(void *state, const struct segment_entry *entry, struct segment *segment) {
  const struct tour *tour = state;
  struct snapshot snapshot = snapshot_take(segment, tour->census->until_ns[entry - tour->entries]);
  tour->visit(tour->state, &snapshot);
  level_state_release(&snapshot.state);
}

enum status census_visit(const struct census *census, struct recording *recording,
                         snapshot_visitor *visit, void *state) {
  bool *needed = allocate(recording->list.count, sizeof *needed);
  for (size_t i = 0; i < recording->list.count; i++) needed[i] = census->until_ns[i] != 0;
  struct tour tour = {census, recording->list.entries, visit, state};
  enum status status = recording_visit_some(recording, needed, visit_segment, &tour);
  free(needed);
  return status;
}
