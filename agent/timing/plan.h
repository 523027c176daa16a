// What is to be timed now, for the threads that load and rewrite classes.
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

struct plan {
  uint32_t number;  // never 0
  _Atomic(uint32_t) timed_methods;
  atomic_bool has_lacked_room;
  struct selection selection;
  struct selection earlier;  // what was being timed when this plan came
  struct methods *methods;
  struct class_marks *marks;
  struct skipped *skipped;
};

// NULL, with no need to leave, when nothing is to be timed.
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
