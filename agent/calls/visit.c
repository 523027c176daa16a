#include "agent/calls/visit.h"

#include <sys/param.h>

#include "agent/os/clock.h"

void visit_ring_if_crowded(struct tracker *tracker) {
  if (!tracker_is_crowded(tracker) || !tracker->setting.collector || PEEK(tracker->has_rung))
    return;
  POKE(tracker->has_rung, true);
  doorbell_ring(tracker->setting.collector);
}

struct call_table *visit_new_table(struct tracker *tracker, struct carrier *carrier) {
  call_store_review(&tracker->tables);
  struct call_table *table = call_table_create(&tracker->tables);
  if (table) light_put(&carrier->slot, table);
  visit_ring_if_crowded(tracker);
  return table;
}

static struct shadow_stack *new_virtual_stack(struct visit visit, uint64_t virtual_thread) {
  struct tracker *tracker = visit.tracker;
  struct carrier *carrier = visit.carrier;
  if (!carrier->spare_stack) carrier->spare_stack = shadow_stack_create(&tracker->stacks);
  struct shadow_stack *stack = carrier->spare_stack;
  if (!stack) return NULL;
  stack_index_remove(&tracker->index, &tracker->stacks, stack);
  if (!stack_index_add(&tracker->index, &tracker->stacks, stack, virtual_thread)) return NULL;
  carrier->spare_stack = NULL;
  return stack;
}

struct shadow_stack *visit_find_stack(struct visit visit, uint64_t virtual_thread,
                                      bool may_create) {
  struct tracker *tracker = visit.tracker;
  if (!virtual_thread) {
    struct shadow_stack *own = may_create ? shadow_stack_create(&tracker->stacks) : NULL;
    // Release: pairs with the acquire in running_claim_carrier.
    atomic_store_explicit(&visit.carrier->own_stack, own, memory_order_release);
    return own;
  }
  struct shadow_stack *spare = visit.carrier->spare_stack;
  if (spare && visit_wake_spare_stack(tracker, visit.carrier, spare, virtual_thread)) return spare;
  if (visit.table) visit.table->counts[STACK_MISSES]++;
  struct shadow_stack *stack = stack_index_find(&tracker->index, &tracker->stacks, virtual_thread);
  if (!stack && may_create) stack = new_virtual_stack(visit, virtual_thread);
  return visit.carrier->latest_virtual_stack = stack;
}

// No event says that a virtual thread has ended, so it keeps a stack only while it is in a call.
void visit_let_stack_go(struct tracker *tracker, struct carrier *carrier,
                        struct shadow_stack *stack) {
  if (carrier->spare_stack) {
    stack_index_remove(&tracker->index, &tracker->stacks, carrier->spare_stack);
    shadow_stack_destroy(carrier->spare_stack, &tracker->stacks);
  }
  shadow_stack_shrink(stack, &tracker->stacks);
  POKE(stack->virtual_thread, PEEK(stack->virtual_thread) | STACK_ASLEEP);
  carrier->spare_stack = stack;
}

int64_t visit_take_cpu_time(struct carrier *carrier) {
  int64_t now = clock_read(CLOCK_THREAD_CPUTIME_ID);
  int64_t before = atomic_exchange_explicit(&carrier->cpu_clock, now, memory_order_relaxed);
  return before && now > before ? now - before : 0;
}

void visit_charge_with_care(struct visit visit, int64_t now) {
  struct shadow_stack *stack = visit.stack;
  int64_t cpu = PEEK(visit.tracker->reads_cpu_clock) ? visit_take_cpu_time(visit.carrier) : 0;
  if (now - PEEK(stack->stamp) >= CLAIM_AFTER) running_take_back(visit.tracker, stack);
  int64_t elapsed = MAX(0, now - PEEK(stack->stamp));
  // What lies after `now`, when the thread was held up in this probe, is left for the next one.
  int64_t paused = MAX(0, MIN(stamps_paused_until(now) - PEEK(stack->paused), elapsed));
  POKE(stack->stamp, PEEK(stack->stamp) + elapsed);
  POKE(stack->paused, PEEK(stack->paused) + paused);

  struct call_node *node = visit_top_node(&visit);
  if (!node) {
    place_stray(visit.tracker, visit_top_method(&visit), 0, elapsed);
    return;
  }
  node->ns += elapsed - paused;
  node->paused_ns += paused;
  node->cpu_ns += cpu;
}
