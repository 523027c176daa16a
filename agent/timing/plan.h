// What is to have probes now, for the threads that load and rewrite classes.
//
// Invariant: a thread counts itself in before it reads which plan is in force. So when the count is
// seen at zero, nobody holds a plan that was replaced or withdrawn before.
// Progress: wait-free.
// Callers: enter and leave from any thread, with no Java code run in between; the rest from the
// background thread.
#ifndef DUNLIN_AGENT_TIMING_PLAN_H
#define DUNLIN_AGENT_TIMING_PLAN_H

#include "agent/calls/methods.h"
#include "agent/timing/class_marks.h"
#include "agent/timing/selection.h"
#include "agent/timing/skipped.h"

// What a method may get probes for.
enum purpose { FOR_TIMING, FOR_SPANS, PURPOSES };

struct plan {
  uint32_t number;  // never 0
  _Atomic(uint32_t) timed_methods;
  atomic_bool has_lacked_room[PURPOSES];
  struct selection selection[PURPOSES];
  struct selection earlier[PURPOSES];  // what was being counted when this plan came
  struct methods *methods;             // NULL when nothing is timed
  struct class_marks *marks;
  struct skipped *skipped;
};

// As in selection.h, for either purpose.
enum coverage plan_of_class(struct plan *plan, struct text holder);
bool plan_has(struct plan *plan, struct text holder, struct text name, struct text descriptor);

// NULL, with no need to leave, when nothing is to have probes.
struct plan *plan_enter(void);
void plan_leave(void);

// Enters, lists a method or a whole class as skipped, and leaves.
void plan_skip(const struct method_names *names, enum skip_reason reason);

// The next plan, to fill in. NULL while a thread may still hold what it was before.
struct plan *plan_draft(void);

// NULL withdraws the plan in force.
void plan_publish(struct plan *plan);

// Whether no thread holds an earlier plan. Waits until the monotonic deadline at most.
bool plan_await_quiet(int64_t deadline);

#endif
