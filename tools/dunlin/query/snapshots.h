// The state of a level event at a moment: which runs count then, and what their levels were.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_SNAPSHOTS_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_SNAPSHOTS_H

#include "agent/recording/level_state.h"
#include "tools/dunlin/query/recording.h"

// One run's levels just before `until_ns`. The state has those of every level event.
struct snapshot {
  struct segment *segment;
  uint64_t until_ns;
  struct level_state state;
};

typedef void snapshot_visitor(void *state, const struct snapshot *snapshot);

// Release its state.
struct snapshot snapshot_take(struct segment *segment, uint64_t until_ns);

// At each multiple of `step_ns` that is after the start of the segment and of the range, not after
// the segment's end, and before the range's.
void snapshots_at_steps(struct segment *segment, struct range range, uint64_t step_ns,
                        snapshot_visitor *visit, void *state);

// Until when the event was last on in the segment, but at most `before_ns`. 0 if it was not.
uint64_t segment_last_on(const struct segment *segment, const struct event *event,
                         uint64_t before_ns);

// Which runs make up the state.
enum census_rule {
  CENSUS_RUNNING,    // those that ran at the moment, even if the source was off in them by then
  CENSUS_RECORDING,  // only those in which it was still on
  CENSUS_ALL,        // each with its last state
};

// The moment is --to. Without that, it is the last at which any run had the source on.
struct census {
  uint64_t moment_ns;
  uint64_t *until_ns;   // for each of the recording's entries: the snapshot to take there, or 0
  size_t runs;          // how many snapshots that makes
  size_t switched_off;  // of those runs, how many give their state from before that
  size_t earlier;       // and how many had ended
  size_t left_out;      // other runs, which had ended
  bool was_ever_on;
};

// With --to, the rule is always CENSUS_RECORDING. Free `until_ns`.
struct census census_take(const struct recording *recording, const struct event *event,
                          enum census_rule rule);

// Reads only the segments that it needs, and says what is damaged in them.
enum status census_visit(const struct census *census, struct recording *recording,
                         snapshot_visitor *visit, void *state);

#endif
