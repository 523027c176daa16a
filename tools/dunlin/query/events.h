// What the command knows about each kind of event. A new event is one row.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_EVENTS_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_EVENTS_H

#include "agent/profile/model.h"
#include "tools/dunlin/support/human.h"
#include "tools/dunlin/support/json.h"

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
  const char *pprof_period_type;
  int measure;                              // the value that the interval is counted in
  struct value_type values[SAMPLE_VALUES];  // the default first
};

enum { REPORTED_EVENTS = EVENT_TIME + 1 };

extern const struct event events[EVENT_KIND_COUNT];

static inline int values_of(const struct event *event) {
  return event_amount_count((enum event_kind)(event - events));
}

// An event's totals: `120 samples, 1.20 s`.
struct phrase event_amounts(const struct event *event, const uint64_t values[SAMPLE_VALUES]);

// All of its values as an object, by name.
json_t *event_json(const struct event *event, const uint64_t values[SAMPLE_VALUES]);

#endif
