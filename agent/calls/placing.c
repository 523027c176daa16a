#include "agent/calls/placing.h"

void place_stack(struct tracker *tracker, struct call_table *table, struct shadow_stack *stack) {
  table->cursor =
      (struct call_cursor){.stack = stack, .node = call_store_at(&tracker->tables, table->root)};
  uint32_t offset = PEEK(stack->first_chunk);
  for (uint32_t left = PEEK(stack->depth); left; left--) {
    offset = stack_above(&tracker->stacks, offset);
    uint32_t method = method_index((uint32_t)PEEK(*stack_word(&tracker->stacks, offset)));
    if (!place_callee(tracker, table, method)) return;
  }
}

struct call_node *place_leftover(struct tracker *tracker, struct call_table *table,
                                 uint32_t method) {
  if (!table) return NULL;
  struct call_node *node = NULL;
  if (table->cursor.placed == tracker->setting.depth) {
    node = call_table_child(table, &tracker->tables, table->cursor.node, CALL_TRUNCATED);
    if (node) node = call_table_child(table, &tracker->tables, node, method);
  }
  return node ? node : call_table_overflow(table, &tracker->tables, method);
}

void place_stray(struct tracker *tracker, uint32_t method, int64_t calls, int64_t ns) {
  struct method *row = methods_at(tracker->methods, method);
  if (!row) return;
  if (calls) atomic_fetch_add_explicit(&row->stray_calls, calls, memory_order_relaxed);
  if (ns) atomic_fetch_add_explicit(&row->stray_ns, ns, memory_order_relaxed);
  // Release: pairs with the collector's acquire, before it looks through the methods.
  atomic_store_explicit(&tracker->has_strays, true, memory_order_release);
}
