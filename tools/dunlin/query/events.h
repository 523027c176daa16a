// What the command knows about each kind of event. A new event is one row.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_EVENTS_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_EVENTS_H

#include "agent/profile/model.h"
#include "tools/dunlin/support/human.h"
#include "tools/dunlin/support/json.h"

// A row has an event's amounts, and may have those of a level event after them.
enum { ROW_VALUES = 6, FIRST_LEVEL_VALUE = 2 };

enum native_value {
  NATIVE_BYTES,
  NATIVE_CALLS,
  NATIVE_ROW_LIVE_BYTES = FIRST_LEVEL_VALUE + (int)NATIVE_LIVE_BYTES,
  NATIVE_ROW_LIVE_BLOCKS = FIRST_LEVEL_VALUE + (int)NATIVE_LIVE_BLOCKS,
  NATIVE_ROW_PEAK_BYTES = FIRST_LEVEL_VALUE + (int)NATIVE_PEAK_BYTES,
  NATIVE_ROW_RESIDENT_BYTES = FIRST_LEVEL_VALUE + (int)NATIVE_RESIDENT_BYTES,
};

// The time in each state follows the whole. A thread that the JVM holds counts as blocked.
enum wall_row_value {
  WALL_ROW_RUNNING = WALL_NS + 1,
  WALL_ROW_SLEEPING,
  WALL_ROW_BLOCKED,
  WALL_ROW_IN_IO,
};

struct value_type {
  const char *name;     // for --value and JSON
  const char *heading;  // over its column
  const char *noun;     // for one of them; NULL when the value has a unit
  struct phrase (*format)(uint64_t value);
  const char *pprof_type;
  const char *pprof_unit;
};

struct event {
  const char *name;  // also of the option that records it
  const char *title;
  const char *default_view;
  const char *interval_property;  // above 0 while the event is recorded
  const char *note_property;      // why it is not
  const char *exact_property;     // true while nothing is sampled; NULL if there is no such mode
  const char *missing;            // what a recording lacks without it
  const struct event *levels;     // the level event that gives its later values, or itself, or NULL
  const char *pprof_period_type;
  bool has_spans;         // whether its samples name the span that they fell in
  bool has_interval;      // or else `interval_property` is only a switch
  unsigned minor_values;  // a bit for each that has a column only when it is asked for
  int measure;            // the value that the interval is counted in
  struct value_type values[ROW_VALUES];  // the default first
};

extern const struct event events[EVENT_KIND_COUNT];

// Those that --event names, in the order of preference. Ends with NULL.
extern const struct event *const named_events[];

static inline enum event_kind kind_of(const struct event *event) {
  return (enum event_kind)(event - events);
}

// Of no one thread, and without a stack.
static inline bool event_is_of_process(enum event_kind kind) {
  return kind == EVENT_GC || kind == EVENT_STALL;
}

static inline int values_of(const struct event *event) {
  int count = 0;
  while (count < ROW_VALUES && event->values[count].name != NULL) count++;
  return count;
}

// Where the values of a level event start in the rows of `event`.
static inline int first_level_value(const struct event *event) {
  return event_is_level(kind_of(event)) ? 0 : FIRST_LEVEL_VALUE;
}

// A state from a later release is one more way to sleep.
static inline enum wall_row_value wall_row_of(uint64_t state) {
  if (state == WALL_PAUSED) return WALL_ROW_BLOCKED;
  return state < WALL_STATES ? (enum wall_row_value)(WALL_ROW_RUNNING + state) : WALL_ROW_SLEEPING;
}

// Adds a sample's amounts to a row's values, from `first` on.
static inline void values_add_sample(uint64_t values[ROW_VALUES], int first,
                                     const struct sample *sample) {
  for (int i = 0; i < event_amount_count(sample->event); i++)
    values[first + i] += sample->values[i];
  if (sample->event == EVENT_WALL)
    values[wall_row_of(sample->values[WALL_STATE])] += sample->values[WALL_NS];
}

// An event's totals: `120 samples, 1.20 s`.
struct phrase event_amounts(const struct event *event, const uint64_t values[ROW_VALUES]);

// Only the first `count` of them, in the plainest form.
struct phrase event_first_amounts(const struct event *event, const uint64_t values[ROW_VALUES],
                                  int count);

const char *wall_state_name(enum wall_row_value value);

// Wall time by state: `running 1.20 s (12.0%), sleeping 8.80 s (88.0%)`.
struct phrase wall_states(const uint64_t values[ROW_VALUES]);

// All of its values as an object, by name.
json_t *event_json(const struct event *event, const uint64_t values[ROW_VALUES]);

// And back. Those that are absent are 0.
void event_from_json(const struct event *event, const json_t *object, uint64_t values[ROW_VALUES]);

#endif
