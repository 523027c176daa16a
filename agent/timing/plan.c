#include "agent/timing/plan.h"

#include "agent/os/clock.h"

// These two are sequentially consistent, so a user sees the new plan or the publisher sees the
// user.
static _Atomic(struct plan *) in_force;
static atomic_uint users;

static struct plan plans[2];
static struct plan *latest;
static bool may_hold_earlier;

// These two ask both selections, so that each notes what its patterns have matched.

enum coverage plan_of_class(struct plan *plan, struct text holder) {
  enum coverage timed = selection_of_class(&plan->selection[FOR_TIMING], holder);
  enum coverage spanned = selection_of_class(&plan->selection[FOR_SPANS], holder);
  return timed > spanned ? timed : spanned;
}

bool plan_has(struct plan *plan, struct text holder, struct text name, struct text descriptor) {
  bool is_timed = selection_has(&plan->selection[FOR_TIMING], holder, name, descriptor);
  return selection_has(&plan->selection[FOR_SPANS], holder, name, descriptor) || is_timed;
}

struct plan *plan_enter(void) {
  if (!atomic_load_explicit(&in_force, memory_order_relaxed)) return NULL;
  atomic_fetch_add(&users, 1);
  struct plan *plan = atomic_load(&in_force);
  if (!plan) plan_leave();
  return plan;
}

void plan_leave(void) {
  atomic_fetch_sub(&users, 1);
}

void plan_skip(const struct method_names *names, enum skip_reason reason) {
  struct plan *plan = plan_enter();
  if (!plan) return;
  skipped_add(plan->skipped, names, reason);
  plan_leave();
}

bool plan_await_quiet(int64_t deadline) {
  while (may_hold_earlier && atomic_load(&users)) {
    if (clock_now() >= deadline) return false;
    clock_sleep(100 * MICROSECOND);
  }
  may_hold_earlier = false;
  return true;
}

struct plan *plan_draft(void) {
  return plan_await_quiet(clock_now() + 20 * MILLISECOND) ? &plans[latest == plans] : NULL;
}

void plan_publish(struct plan *plan) {
  may_hold_earlier |= atomic_exchange(&in_force, plan) != NULL;
  if (plan) latest = plan;
}
