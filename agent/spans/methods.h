// The methods whose calls are spans, and the ids that their probes carry.
//
// Invariant: an id holds the number of its run, so code that was rewritten for an earlier one does
// not count into this. It is below all of exact timing's ids.
// Callers: as each says. Nothing here waits.
#ifndef DUNLIN_AGENT_SPANS_METHODS_H
#define DUNLIN_AGENT_SPANS_METHODS_H

#include "agent/calls/methods.h"
#include "agent/spans/store.h"

// An id is a name, with an epoch above it. Exact timing rehearses with the ids just above these.
enum { SPAN_IDS = 1 << (METHOD_INDEX_BITS - 1), SPAN_ID_TIMED = SPAN_IDS / 2 };
enum { SPAN_EPOCHS = SPAN_ID_TIMED >> SPAN_NAME_BITS };

extern __attribute__((visibility("hidden"))) struct span_epochs {
  _Atomic(uint32_t) of_run;    // 0 when there is no table of methods
  _Atomic(uint32_t) counting;  // that, or 0 while `span` is off
} span_epochs;

// These are for the background thread.

// Before the first span_methods_id of a run. False when there is no memory.
bool span_methods_reserve(void);

// With no patterns, calls no longer begin spans.
void span_methods_set(const char *patterns);
void span_methods_release(void);

// The rest is for any thread.

static inline bool span_methods_are_on(void) {
  return PEEK(span_epochs.counting) != 0;
}

// `timed_id` is the method's for exact timing, or 0. Past the limit of methods, the id is that one,
// or else one that stands for all the others; and `*has_room` is cleared.
uint32_t span_methods_id(const struct method_names *names, uint32_t first_line, uint32_t timed_id,
                         bool *has_room);

static inline bool is_span_id(uint32_t id) {
  return id < SPAN_IDS;
}

static inline uint32_t span_id_name(uint32_t id) {
  return id % (1U << SPAN_NAME_BITS);
}

// It counts, and its method is not timed.
static inline bool span_id_is_usual(uint32_t id) {
  return id >> SPAN_NAME_BITS == PEEK(span_epochs.counting);
}

static inline bool span_id_counts(uint32_t id) {
  return span_id_is_usual(id % SPAN_ID_TIMED);
}

// The method's id for exact timing, or 0.
static inline uint32_t span_id_timed(uint32_t id) {
  bool is_timed = id >> SPAN_NAME_BITS == (SPAN_EPOCHS | PEEK(span_epochs.of_run));
  return is_timed ? PEEK(span_store.names[span_id_name(id)].timed_id) : 0;
}

#endif
