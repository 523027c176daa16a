// Spans by id, each as its longest record has it, in a form that outlasts their segment.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_SPAN_TABLE_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_SPAN_TABLE_H

#include "tools/dunlin/query/moment.h"
#include "tools/dunlin/query/span_names.h"

// The bits of `tags`. Each label that the query asks for has one, from TAG_FIRST_LABEL on.
enum { TAG_TRACE = 1, TAG_FIRST_LABEL = 2 };

static inline uint32_t tags_wanted(const struct span_selectors *selectors) {
  uint32_t labels = (uint32_t)TAG_FIRST_LABEL * ((1U << selectors->labels.count) - 1);
  return selectors->traces.count > 0 ? labels | TAG_TRACE : labels;
}

struct kept_span {
  uint64_t id, parent;
  uint64_t end_ns, duration_ns, paused_ns;
  uint64_t visit;  // the latest walk along parents that passed it
  uint32_t name;   // among the span_names
  uint32_t tags;   // which of those that the query asks for it has
  bool is_open;

  // Only for the span event.
  struct named_thread thread;
  uint32_t tid;
  uint64_t id_in_trace;
  char *trace;     // or NULL
  json_t *labels;  // an object, or NULL
};

static inline uint64_t span_start_ns(const struct kept_span *span) {
  return span->end_ns - span->duration_ns;
}

static inline bool span_overlaps(const struct kept_span *span, struct range range) {
  return span->end_ns >= range.from_ns && span_start_ns(span) < range.to_ns;
}

static inline bool span_supersedes(const struct kept_span *span, const struct kept_span *other) {
  return span->duration_ns != other->duration_ns ? span->duration_ns > other->duration_ns
                                                 : other->is_open && !span->is_open;
}

// Release the copy.
struct kept_span kept_span_copy(const struct kept_span *span);
void kept_span_release(struct kept_span *span);

// Start from zero.
struct span_table {
  struct kept_span *items;
  size_t count, capacity;
  struct id_map places;
  uint64_t least_id, most_id;  // ids rise with time, so these spare most look-ups in a neighbour
};

// Takes a copy, unless it has a better record.
void span_table_put(struct span_table *table, const struct kept_span *span);

void span_table_add_segment(struct span_table *table, struct segment *segment,
                            struct span_names *names);

// NULL when absent.
struct kept_span *span_table_find(const struct span_table *table, uint64_t id);

// Leaves an empty, usable table.
void span_table_release(struct span_table *table);

#endif
