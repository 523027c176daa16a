// The collector's pass over the slots. It hands on the spans that are to be recorded, frees their
// slots, and gives up those that will never end.
//
// Invariant: each id that was given out, and is owed one, gets a record by the last sweep, and one
// that is not open once its span has ended. Progress: a sweep never waits. Callers: one thread at a
// time.
#ifndef DUNLIN_AGENT_SPANS_SWEEP_H
#define DUNLIN_AGENT_SPANS_SWEEP_H

#include "agent/spans/details.h"

struct span_record {
  uint64_t id, parent;
  int64_t start, duration;  // a stamp, and nanoseconds
  uint32_t tid, name;
  bool is_open;
  struct span_details details;
  struct span_note *note;  // whose `paused_before` is the writer's
};

struct sweep {
  bool takes_slowest;
  bool is_last;         // no thread will end a span any more
  uint32_t generation;  // of the recording. Long spans are written again when it changes.
  void (*write)(void *context, const struct span_record *record);
  void *context;
};

// Gives how many spans are open.
size_t sweep_spans(const struct sweep *sweep);

// With the store closed and no visit left. Gives up each open span, which lasted at least until the
// stamp `last_seen`.
void sweep_give_up_all(int64_t last_seen);

// Whether a sweep is needed soon.
bool sweep_is_due(void);

#endif
