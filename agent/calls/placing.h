// Finds the node of a shadow stack's top frame in a carrier's table.
//
// A context is its path, so it holds on any carrier. The table's cursor remembers how many of one
// stack's frames have their nodes. A new table, or another stack, starts again from the bottom.
// Callers: the table's owner, with the stack open.
#ifndef DUNLIN_AGENT_CALLS_PLACING_H
#define DUNLIN_AGENT_CALLS_PLACING_H

#include "agent/calls/tracker.h"

void place_stack(struct tracker *tracker, struct call_table *table, struct shadow_stack *stack);

// Moves the cursor to a callee. False when it is past the depth limit or there is no room.
static inline bool place_callee(struct tracker *tracker, struct call_table *table,
                                uint32_t method) {
  struct call_cursor *cursor = &table->cursor;
  if (UNLIKELY(cursor->placed >= tracker->setting.depth)) return false;
  struct call_node *node = call_table_child(table, &tracker->tables, cursor->node, method);
  if (UNLIKELY(!node)) return false;
  cursor->node = node;
  cursor->placed++;
  return true;
}

// For a frame above the cursor: its node under `[truncated]` or `[overflow]`. NULL when there is no
// room even for that, or no table.
struct call_node *place_leftover(struct tracker *tracker, struct call_table *table,
                                 uint32_t method);

// Where a method's calls and time go when they have no node. Any thread.
void place_stray(struct tracker *tracker, uint32_t method, int64_t calls, int64_t ns);

#endif
