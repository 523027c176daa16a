#include "agent/calls/general.h"

#include "agent/calls/calls.h"
#include "agent/calls/token.h"
#include "agent/calls/visit.h"

// Ends the top call as of the latest stamp. Without its token, its length is known modulo two
// hours.
static void repair_exit(struct visit visit) {
  uint64_t end = visit_own_time(visit.stack, PEEK(visit.stack->stamp)) << FRAME_START_SHIFT;
  uint64_t start = visit_top(&visit) >> FRAME_START_SHIFT << FRAME_START_SHIFT;
  visit_pop(&visit, visit_top_node(&visit), (int64_t)(end - start) >> FRAME_START_SHIFT);
  if (visit.table) visit.table->counts[CALLS_REPAIRED]++;
}

static void unwind_to(struct visit visit, uint32_t depth) {
  while (PEEK(visit.stack->depth) > depth) repair_exit(visit);
}

HOT bool is_delegating(const struct visit *visit) {
  return PEEK(visit->stack->depth) && visit_top(visit) & FRAME_DELEGATING;
}

static bool delegates_to(struct visit visit, uint32_t method) {
  struct method *constructor = methods_at(visit.tracker->methods, visit_top_method(&visit));
  return constructor && PEEK(constructor->delegate) == method;
}

// When a constructor's parent is not timed, a call that begins during `super(…)` is either made by
// that parent, or comes after it threw to a caller that is not timed either.
static void drop_failed_constructors(struct visit visit, uint32_t method) {
  // Asking the JVM takes microseconds, and a parent may call back in a loop. The same call from the
  // same place on the real stack gets the same answer.
  struct callback callback = {visit_top(&visit), (uintptr_t)__builtin_frame_address(0), method};
  struct callback *known = &visit.carrier->known_callback;
  if (callback.frame == known->frame && callback.place == known->place && method == known->method)
    return;
  *known = callback;

  int64_t start = stamps_now();
  running_take_back(visit.tracker, visit.stack);
  while (is_delegating(&visit)) {
    struct method *constructor = methods_at(visit.tracker->methods, visit_top_method(&visit));
    if (constructor && visit.tracker->setting.is_running(constructor)) break;
    repair_exit(visit);
  }
  int64_t spent = stamps_now() - start;
  if (spent < 0 || spent > CLAIM_AFTER / 4) return;
  visit.stack->probe_ns += spent;
  POKE(visit.stack->stamp, PEEK(visit.stack->stamp) + spent);
}

static void count_without_frame(struct tracker *tracker, struct call_table *table,
                                uint32_t method) {
  atomic_fetch_add_explicit(&tracker->calls_without_frame, 1, memory_order_relaxed);
  struct call_node *node = table ? call_table_overflow(table, &tracker->tables, method) : NULL;
  if (node) {
    node->calls++;
  } else {
    place_stray(tracker, method, 1, 0);
  }
}

static void count_leftover(struct visit visit, uint32_t method) {
  struct call_node *node = place_leftover(visit.tracker, visit.table, method);
  if (node) {
    node->calls++;
  } else {
    place_stray(visit.tracker, method, 1, 0);
  }
}

HOT uint64_t push(const struct visit *visit, uint32_t tag, uint32_t method) {
  struct tracker *tracker = visit->tracker;
  struct shadow_stack *stack = visit->stack;
  if (UNLIKELY(is_delegating(visit)) && !delegates_to(*visit, method)) {
    drop_failed_constructors(*visit, method);
  }
  int64_t now = stamps_now();
  uint32_t depth = PEEK(stack->depth);
  bool is_placed = visit_is_placed(visit);
  if (depth) {
    struct call_node *caller = visit_top_node(visit);
    visit_charge(visit, caller, now);
    if (LIKELY(caller)) caller->calls_made++;
  } else {
    visit_start_clocks(visit, now);
  }
  uint64_t start = visit_start_call(tracker, stack, now);
  if (UNLIKELY(!shadow_stack_push(stack, &tracker->stacks, start << FRAME_START_SHIFT | method))) {
    count_without_frame(tracker, visit->table, method);
    return 0;
  }
  depth++;
  if (LIKELY(is_placed && place_callee(tracker, visit->table, method))) {
    if (UNLIKELY(!visit->table->cursor.node->calls++)) visit_ring_if_crowded(tracker);
  } else {
    count_leftover(*visit, method);
  }
  if (UNLIKELY(visit->table && depth > visit->table->peak_depth)) visit->table->peak_depth = depth;
  return token_of(tag, depth, start);
}

uint64_t general_enter(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                       uint32_t id) {
  struct visit visit = {.tracker = tracker, .carrier = carrier};
  uint64_t token = 0;
  uint32_t tag = tracker_tag(tracker);
  if (id_counts(tag, id)) {
    if (LIKELY(visit_begin(&visit, virtual_thread, true))) {
      token = push(&visit, tag, method_index(id));
      visit_end(&visit, virtual_thread);
    } else {
      count_without_frame(tracker, visit.table, method_index(id));
    }
  }
  light_close(&carrier->slot);
  return token;
}

void calls_enter_as_stranger(struct tracker *tracker, uint32_t id) {
  if (!id_counts(PEEK(tracker->tag), id)) return;
  atomic_fetch_add(&tracker->strangers, 1);
  // Also acquires the release in tracker_open.
  if (id_counts(atomic_load(&tracker->tag), id))
    count_without_frame(tracker, NULL, method_index(id));
  atomic_fetch_sub(&tracker->strangers, 1);
}

// Runs `step` if the token's call is still on the thread's stack, and closes the slot.
HOT void with_token(struct visit visit, uint64_t virtual_thread, uint64_t token,
                    void (*step)(const struct visit *visit, uint64_t token)) {
  if (LIKELY(token_counts(tracker_tag(visit.tracker), token) &&
             visit_begin(&visit, virtual_thread, false))) {
    if (LIKELY(token_depth(token) - 1 < PEEK(visit.stack->depth))) step(&visit, token);
    visit_end(&visit, virtual_thread);
  }
  light_close(&visit.carrier->slot);
}

// Calls above it ended at some time since the last probe, most likely early: code that is not timed
// caught their exception and went on.
HOT void end_call(const struct visit *visit, uint64_t token) {
  int64_t now = stamps_now();
  if (UNLIKELY(PEEK(visit->stack->depth) != token_depth(token)))
    unwind_to(*visit, token_depth(token));
  struct call_node *node = visit_top_node(visit);
  visit_charge(visit, node, now);
  uint64_t start = token_start(token, visit_top(visit));
  visit_pop(visit, node, (int64_t)(visit_own_time(visit->stack, now) - start));
}

// Here they ended just now, with the exception that has arrived.
HOT void catch_up(const struct visit *visit, uint64_t token) {
  if (LIKELY(PEEK(visit->stack->depth) == token_depth(token))) return;
  visit_charge_with_care(*visit, stamps_now());
  unwind_to(*visit, token_depth(token));
}

// A constructor cannot catch what its `super(…)` throws.
static void end_by_exception(const struct visit *visit, uint64_t token) {
  catch_up(visit, token);
  uint32_t method = visit_top_method(visit);
  end_call(visit, token);
  while (is_delegating(visit) && delegates_to(*visit, method)) {
    method = visit_top_method(visit);
    repair_exit(*visit);
  }
}

HOT void set_top(const struct visit *visit, uint64_t frame) {
  POKE(*stack_word(&visit->tracker->stacks, PEEK(visit->stack->top)), frame);
}

// This probe and the one after `super(…)` take no stamp, and cost about what a call's caller pays.
HOT void begin_delegating(const struct visit *visit, uint64_t token) {
  if (UNLIKELY(PEEK(visit->stack->depth) != token_depth(token)))
    unwind_to(*visit, token_depth(token));
  set_top(visit, visit_top(visit) | FRAME_DELEGATING);
  struct call_node *node = visit_top_node(visit);
  if (LIKELY(node)) node->calls_made++;
  visit->stack->probe_ns += PEEK(visit->tracker->probe_ns) - PEEK(visit->tracker->inner_ns);
}

HOT void resume(const struct visit *visit, uint64_t token) {
  catch_up(visit, token);
  set_top(visit, visit_top(visit) & ~(uint64_t)FRAME_DELEGATING);
}

void general_exit(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                  uint64_t token) {
  with_token((struct visit){.tracker = tracker, .carrier = carrier}, virtual_thread, token,
             end_call);
}

void calls_thrown(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                  uint64_t token) {
  light_open(&carrier->slot);
  with_token((struct visit){.tracker = tracker, .carrier = carrier}, virtual_thread, token,
             end_by_exception);
}

void calls_delegating(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                      uint64_t token) {
  light_open(&carrier->slot);
  with_token((struct visit){.tracker = tracker, .carrier = carrier}, virtual_thread, token,
             begin_delegating);
}

void calls_resumed(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                   uint64_t token) {
  light_open(&carrier->slot);
  with_token((struct visit){.tracker = tracker, .carrier = carrier}, virtual_thread, token, resume);
}

void calls_switch(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread) {
  struct visit visit = {.tracker = tracker, .carrier = carrier};
  light_open(&carrier->slot);
  if (tracker_tag(tracker)) {
    POKE(carrier->is_carrying, !virtual_thread);
    int64_t cpu = visit_take_cpu_time(carrier);
    if (visit_begin(&visit, virtual_thread, false)) {
      struct call_node *node = PEEK(visit.stack->depth) ? visit_top_node(&visit) : NULL;
      if (node) node->cpu_ns += cpu;
      visit_end(&visit, virtual_thread);
    }
  }
  light_close(&carrier->slot);
}
