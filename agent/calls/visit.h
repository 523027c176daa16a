// One probe's hold on its carrier's table and its thread's shadow stack, and the steps that probes
// are made of. The callers and invariants are those of calls.h.
#ifndef DUNLIN_AGENT_CALLS_VISIT_H
#define DUNLIN_AGENT_CALLS_VISIT_H

#include "agent/calls/placing.h"
#include "agent/calls/running.h"
#include "agent/calls/stamps.h"

struct visit {
  struct tracker *tracker;
  struct carrier *carrier;
  struct call_table *table;    // NULL when there is no room for one
  struct shadow_stack *stack;  // open
};

// The rare parts. They take a copy, so that the usual path keeps its visit in registers.
struct call_table *visit_new_table(struct tracker *tracker, struct carrier *carrier);
struct shadow_stack *visit_find_stack(struct visit visit, uint64_t virtual_thread, bool may_create);
void visit_let_stack_go(struct tracker *tracker, struct carrier *carrier,
                        struct shadow_stack *stack);
void visit_charge_with_care(struct visit visit, int64_t now);
int64_t visit_take_cpu_time(struct carrier *carrier);
void visit_ring_if_crowded(struct tracker *tracker);

// Gives a virtual thread the stack that its previous call left on this carrier, if this is it.
HOT bool visit_wake_spare_stack(struct tracker *tracker, struct carrier *carrier,
                                struct shadow_stack *stack, uint64_t virtual_thread) {
  if (stack != carrier->spare_stack ||
      !stack_index_wake(&tracker->index, &tracker->stacks, stack, virtual_thread)) {
    return false;
  }
  carrier->spare_stack = NULL;
  carrier->latest_virtual_stack = stack;
  return true;
}

// False, with no need to end it, when the thread has no stack.
HOT bool visit_begin(struct visit *visit, uint64_t virtual_thread, bool may_create) {
  struct carrier *carrier = visit->carrier;
  struct call_table *table = light_object(&carrier->slot);
  if (UNLIKELY(!table)) table = visit_new_table(visit->tracker, carrier);
  visit->table = table;

  struct shadow_stack *stack = PEEK(carrier->own_stack);
  if (virtual_thread) {
    stack = carrier->latest_virtual_stack;
    if (stack && PEEK(stack->virtual_thread) != virtual_thread) stack = NULL;
    if (LIKELY(table)) table->counts[STACK_LOOKUPS]++;
  }
  if (UNLIKELY(!stack) && !(stack = visit_find_stack(*visit, virtual_thread, may_create)))
    return false;
  visit->stack = stack;

  bool is_placed =
      !table || (table->cursor.stack == stack && table->cursor.version == PEEK(stack->version));
  shadow_stack_open(stack);
  if (UNLIKELY(!is_placed)) place_stack(visit->tracker, table, stack);
  return true;
}

HOT void visit_end(const struct visit *visit, uint64_t virtual_thread) {
  uint32_t version = shadow_stack_close(visit->stack);
  if (LIKELY(visit->table)) visit->table->cursor.version = version;
  if (virtual_thread && !PEEK(visit->stack->depth))
    visit_let_stack_go(visit->tracker, visit->carrier, visit->stack);
}

HOT uint64_t visit_top(const struct visit *visit) {
  return shadow_stack_top(visit->stack, &visit->tracker->stacks);
}

HOT uint32_t visit_top_method(const struct visit *visit) {
  return method_index((uint32_t)visit_top(visit));
}

HOT bool visit_is_placed(const struct visit *visit) {
  return LIKELY(visit->table && visit->table->cursor.placed == PEEK(visit->stack->depth));
}

// Of a stack that is not empty. NULL when there is no room for one.
HOT struct call_node *visit_top_node(const struct visit *visit) {
  if (visit_is_placed(visit)) return visit->table->cursor.node;
  return place_leftover(visit->tracker, visit->table, visit_top_method(visit));
}

// A clock that stands still during the thread's probes.
HOT uint64_t visit_own_time(const struct shadow_stack *stack, int64_t now) {
  return (uint64_t)(now - stack->probe_ns);
}

// Gives the call's start on that clock.
HOT uint64_t visit_start_call(struct tracker *tracker, struct shadow_stack *stack, int64_t now) {
  stack->probe_ns += PEEK(tracker->probe_ns);
  return visit_own_time(stack, now) + (uint64_t)PEEK(tracker->inner_ns);
}

// Whether the time since the last probe holds no pause, and is too short to have been claimed.
HOT bool visit_is_plain_time(const struct shadow_stack *stack, int64_t now) {
  return (uint64_t)(now - PEEK(stack->stamp)) < CLAIM_AFTER &&
         stamps_pause_word() == 2 * PEEK(stack->paused);
}

// Gives the time since the last probe to the top frame, whose node is `node`.
HOT void visit_charge(const struct visit *visit, struct call_node *node, int64_t now) {
  struct shadow_stack *stack = visit->stack;
  if (LIKELY(node && visit_is_plain_time(stack, now) && !PEEK(visit->tracker->reads_cpu_clock))) {
    node->ns += now - PEEK(stack->stamp);
    POKE(stack->stamp, now);
  } else {
    visit_charge_with_care(*visit, now);
  }
}

// The same for an empty stack, whose time is nobody's.
HOT void visit_start_clocks(const struct visit *visit, int64_t now) {
  POKE(visit->stack->stamp, now);
  POKE(visit->stack->paused, stamps_paused_until(now));
  if (UNLIKELY(PEEK(visit->tracker->reads_cpu_clock))) visit_take_cpu_time(visit->carrier);
}

// Ends the top call, whose node is `node`.
HOT void visit_pop(const struct visit *visit, struct call_node *node, int64_t duration) {
  struct tracker *tracker = visit->tracker;
  if (LIKELY(node)) {
    call_table_count_duration(visit->table, &tracker->tables, node, duration);
    if (visit_is_placed(visit)) {
      visit->table->cursor.node = call_store_at(&tracker->tables, node->parent);
      visit->table->cursor.placed--;
    }
  } else {
    atomic_fetch_add_explicit(&tracker->calls_without_table, 1, memory_order_relaxed);
  }
  shadow_stack_pop(visit->stack, &tracker->stacks);
}

#endif
