// How calls were timed over a range, and how far their numbers can be trusted.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_TIMING_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_TIMING_H

#include "agent/recording/reader.h"
#include "tools/dunlin/query/moment.h"
#include "tools/dunlin/query/symbols.h"
#include "tools/dunlin/query/tree.h"
#include "tools/dunlin/support/json.h"
#include "tools/dunlin/support/memory.h"

// Which settings of `clock` were in force.
enum clocks { CLOCKS_WALL = 1, CLOCKS_BOTH = 2, CLOCKS_MIXED = CLOCKS_WALL | CLOCKS_BOTH };

// Start from zero, apart from `patterns`.
struct timing {
  json_t *patterns;  // its keys
  enum clocks clocks;
  uint64_t probe_cost_ps;  // of one call; the highest that was measured

  bool has_truncated, has_overflow;
  uint64_t truncated_calls, overflow_calls;

  struct builder warning;  // the agent's latest, such as of a pattern that matches nothing

  // Since the runs started.
  uint64_t lost_durations;
  uint64_t latest_run, lost_in_earlier_runs;
};

void timing_add_segment(struct timing *timing, const struct segment *segment, struct range range);

// Counts the calls below marks, in whole stacks.
void timing_add_stacks(struct timing *timing, const struct tree *stacks,
                       const struct symbols *symbols);

void timing_release(struct timing *timing);

const char *timing_clock_name(const struct timing *timing);

// Calls that are shorter on average are mostly their probes.
uint64_t timing_shortest_ns(const struct timing *timing);

// A sample's self time leaves out GC pauses, and a total has them. Call it once, on the final tree.
void timing_add_pauses_to_totals(struct tree *tree);

// The property `time.patterns` as an array.
json_t *timing_split_patterns(struct text property);

// From an object with such `patterns`, and the counts if known: `a.*, b.*; 9 methods in 2 classes`.
void timing_add_extent(struct builder *line, const json_t *timing);

#endif
