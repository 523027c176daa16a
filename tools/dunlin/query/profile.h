// The answer to a query: one tree, with what a reader needs to know about where it came from.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_PROFILE_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_PROFILE_H

#include "tools/dunlin/query/coverage.h"
#include "tools/dunlin/query/exactness.h"
#include "tools/dunlin/query/latency.h"
#include "tools/dunlin/query/pause_summary.h"
#include "tools/dunlin/query/query.h"
#include "tools/dunlin/query/scatter.h"
#include "tools/dunlin/query/snapshots.h"
#include "tools/dunlin/query/span_rows.h"
#include "tools/dunlin/query/span_survey.h"
#include "tools/dunlin/query/stalls.h"
#include "tools/dunlin/query/symbols.h"
#include "tools/dunlin/query/timing.h"
#include "tools/dunlin/query/tree.h"
#include "tools/dunlin/support/memory.h"

enum shape {
  SHAPE_PLAIN,     // a row's total has all that its frame called
  SHAPE_TRIMMED,   // only those calls that --frames left below it
  SHAPE_INVERTED,  // a row has that part of its top row's values which came by way of it
};

struct profile {
  const struct query *query;
  struct symbols symbols;
  struct tree tree;  // with totals, and not linked
  enum shape shape;
  uint64_t totals[ROW_VALUES];  // the root's, except that the states of minutes are not added up
  struct variances variances;   // if the query wants them

  struct range range;
  json_t *runs;       // their names, by run id
  json_t *engines;    // its keys are the CPU engines that took part
  json_t *processes;  // [service, pid] for each JVM, which may have several runs
  struct coverage coverage;
  uint64_t gaps_ns;
  bool has_losses;
  size_t damage_count;
  bool is_recorded;
  bool chooses_threads;
  bool has_timed_calls;  // in the runs, whatever the query's event
  struct builder note;   // the agent's reason for not recording the event

  struct exactness exactness;  // for pauses, that of the allocations between them
  struct pause_summary pauses;
  struct census census;        // for a query with levels
  uint64_t lock_threshold_ns;  // the highest in the range

  struct span_survey *survey;  // NULL unless the query is about spans, or chooses some
  uint64_t orphans;            // samples that were left out because their span is missing
  struct span_rows spans;      // for the span event
  struct stalls stalls;        // for that and for stalls

  // For the time event only.
  struct timing timing;
  struct latencies latencies;  // and for the lengths of pauses
};

// Sets the query's event, if it has none, to the first that the recording has.
void profile_choose_event(const struct recording *recording, struct query *query);

// With nothing in it. The query outlives it.
struct profile profile_create(const struct query *query);

// Release it whatever the result. With `reduce`, the whole stacks are let go as it has seen them,
// so memory follows the size of the answer. Fails, and says why, if the event was not recorded.
// Where samples differ in weight and the user named no value, it sets the query's to the measure.
// Where nothing that the query chooses was timed, it may turn the query into an estimate.
enum status profile_load(struct profile *profile, struct recording *recording, struct query *query,
                         reducer *reduce);

// Says that the event was not recorded, and how to record it.
enum status profile_refuse(const struct profile *profile, const struct event *event,
                           const char *path);

static inline const struct symbol *profile_symbol(const struct profile *profile, uint32_t node) {
  return &profile->symbols.items[profile->tree.nodes[node].symbol];
}

// In the query's value.
static inline uint64_t profile_total(const struct profile *profile, uint32_t node) {
  return profile->tree.nodes[node].total[profile->query->value];
}

static inline uint64_t profile_self(const struct profile *profile, uint32_t node) {
  return profile->tree.nodes[node].self[profile->query->value];
}

static inline bool profile_is_empty(const struct profile *profile) {
  return !values_any(profile->tree.nodes[TREE_ROOT].total);
}

// Whether the query's value counts samples that stand for different amounts.
bool profile_is_skewed(const struct profile *profile);

// Whether the measure took the place of such a count.
bool profile_was_weighed(const struct profile *profile);

// Adds `exact`, `not exact: WHY` or nothing.
void profile_describe_exactness(const struct profile *profile, struct builder *line);

// Adds one of the things that a reader should know of the levels' state, if it applies.
enum { STATE_REMARKS = 4 };
void profile_remark_on_state(const struct profile *profile, int remark, struct builder *line);

// Says on standard error why a profile may be empty.
void profile_explain_if_empty(const struct profile *profile, const struct scope *scope);

void profile_release(struct profile *profile);

#endif
