// The selectors that shape a profile: which event, which stacks, and how frames are named.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_QUERY_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_QUERY_H

#include "tools/dunlin/query/events.h"
#include "tools/dunlin/query/pattern.h"
#include "tools/dunlin/query/span_selectors.h"
#include "tools/dunlin/support/flags.h"

enum level { LEVEL_METHOD, LEVEL_CLASS, LEVEL_PACKAGE };
enum grouping { BY_NOTHING, BY_THREAD, BY_JVM, BY_MINUTE };

extern const char *const level_names[];
extern const char *const grouping_names[];

// Start from zero.
struct query {
  const char *event_name;  // as typed, or NULL
  const char *value_name;
  enum level level;
  enum grouping grouping;
  struct patterns includes;
  struct patterns excludes;
  struct span_selectors spans;
  uint32_t frames;  // 0: all
  bool has_cutoff;
  double cutoff_percent;
  bool lines;
  bool signatures;
  bool kinds;

  // What the command wants of the profile.
  bool splits_overloads;  // also without `signatures`, and then only their names grow
  bool wants_libraries;   // a symbol's file is a native function's library, and empty for Java
  bool wants_latency;
  bool may_be_absent;    // an event that was not recorded gives an empty profile
  bool adds_live;        // allocations get the live event's values, from FIRST_LEVEL_VALUE on
  bool wants_variances;  // of whole stacks, so with no reducer and no `frames`

  // Set by query_settle. Without an event, profile_load takes the first that was recorded.
  const struct event *event;
  int value;

  // Set on opening a collapsed file, which has only that value of that event. If the user named
  // neither, the event is CPU in name only.
  bool is_of_file;
  bool has_unknown_unit;

  // Set by profile_load: time was asked for, but the event is CPU because nothing was timed.
  bool is_estimate;
};

static inline bool query_is_exact_time(const struct query *query) {
  return query->event == &events[EVENT_TIME] && !query->is_of_file;
}

static inline bool query_is_about_time(const struct query *query) {
  return query_is_exact_time(query) || query->is_estimate;
}

static inline bool query_chooses_spans(const struct query *query) {
  return span_selectors_given(&query->spans) != NULL;
}

// The level event whose state is part of the answer, or NULL. What is live belongs to no span.
static inline const struct event *query_levels(const struct query *query) {
  if (query_chooses_spans(query)) return NULL;
  if (query->is_of_file) {
    return query->value >= first_level_value(query->event) ? query->event->levels : NULL;
  }
  return query->adds_live ? &events[EVENT_LIVE] : query->event->levels;
}

// Whether the query's value is a state, and not a sum over the range.
static inline bool query_is_of_state(const struct query *query) {
  return query_levels(query) != NULL && query->value >= first_level_value(query->event);
}

// How many of the event's values the answer has.
static inline int query_value_count(const struct query *query) {
  bool lacks_levels = query->event->levels != NULL && query_levels(query) == NULL;
  return lacks_levels ? FIRST_LEVEL_VALUE : values_of(query->event);
}

static inline bool query_has_value(const struct query *query, int value) {
  return query->is_of_file ? value == query->value : value < query_value_count(query);
}

// The event's, or a plain count if the unit is unknown.
const struct value_type *query_value_type(const struct query *query, int value);

// As event_amounts and event_json, for those values.
struct phrase query_amounts(const struct query *query, const uint64_t values[ROW_VALUES]);
json_t *query_values_json(const struct query *query, const uint64_t values[ROW_VALUES]);

struct flag_set query_flags(struct query *query);

// Checks the flags against each other. With `implied`, only events that have sites will do,
// and that one is the default.
enum status query_settle(struct query *query, const struct event *implied);

void query_release(struct query *query);

#endif
