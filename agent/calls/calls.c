// The quick path: an entry or exit whose table is where the thread's last probe left it, and has
// all that it needs. It changes nothing before it knows that it will finish, and makes no call but
// as its last step. All else goes to general.c.
#include "agent/calls/calls.h"

#include "agent/calls/general.h"
#include "agent/calls/token.h"
#include "agent/calls/visit.h"

// The thread's stack, if the table's cursor is at its top.
HOT struct shadow_stack *stack_at_cursor(const struct tracker *tracker,
                                         const struct call_table *table) {
  if (UNLIKELY(!table || PEEK(tracker->reads_cpu_clock))) return NULL;
  struct shadow_stack *stack = table->cursor.stack;
  bool is_there = stack && table->cursor.version == PEEK(stack->version) &&
                  table->cursor.placed == PEEK(stack->depth);
  return LIKELY(is_there) ? stack : NULL;
}

// A stack that has just been freed has no thread either.
HOT bool is_own(struct carrier *carrier, struct shadow_stack *stack, uint64_t virtual_thread) {
  return virtual_thread ? PEEK(stack->virtual_thread) == virtual_thread
                        : stack == PEEK(carrier->own_stack);
}

HOT int64_t stamp(bool from_cycles) {
  return from_cycles ? stamps_from_cycles() : stamps.clock();
}

HOT void close_stack(struct call_table *table, struct shadow_stack *stack) {
  table->cursor.version = shadow_stack_close(stack);
}

HOT uint64_t enter(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                   uint32_t id, bool from_cycles) {
  light_open(&carrier->slot);
  uint32_t tag = tracker_tag(tracker);
  struct call_table *table = light_object(&carrier->slot);
  struct shadow_stack *stack = LIKELY(id_counts(tag, id)) ? stack_at_cursor(tracker, table) : NULL;
  if (UNLIKELY(!stack)) return general_enter(tracker, carrier, virtual_thread, id);
  if (UNLIKELY(!is_own(carrier, stack, virtual_thread)) &&
      !visit_wake_spare_stack(tracker, carrier, stack, virtual_thread)) {
    return general_enter(tracker, carrier, virtual_thread, id);
  }

  uint32_t depth = table->cursor.placed;
  struct call_node *caller = table->cursor.node;
  uint32_t callee = *call_link(&tracker->tables, &caller->children, method_index(id));
  uint32_t top = stack_above(&tracker->stacks, PEEK(stack->top));
  // At the bottom, the word below is a chunk's links, and may look like anything.
  bool is_delegating = depth && shadow_stack_top(stack, &tracker->stacks) & FRAME_DELEGATING;
  if (UNLIKELY(!callee || !top || is_delegating || depth >= table->peak_depth ||
               depth >= tracker->setting.depth)) {
    return general_enter(tracker, carrier, virtual_thread, id);
  }

  shadow_stack_open(stack);
  int64_t now = stamp(from_cycles);
  if (LIKELY(depth && visit_is_plain_time(stack, now))) {
    caller->ns += now - PEEK(stack->stamp);
    caller->calls_made++;
  } else if (!depth) {
    POKE(stack->paused, stamps_paused_until(now));
  } else {
    close_stack(table, stack);
    return general_enter(tracker, carrier, virtual_thread, id);
  }
  POKE(stack->stamp, now);
  uint64_t start = visit_start_call(tracker, stack, now);
  POKE(*stack_word(&tracker->stacks, top), start << FRAME_START_SHIFT | method_index(id));
  POKE(stack->top, top);
  POKE(stack->depth, depth + 1);
  table->cursor.node = call_store_at(&tracker->tables, callee);
  table->cursor.node->calls++;
  table->cursor.placed = depth + 1;
  if (virtual_thread) table->counts[STACK_LOOKUPS]++;
  close_stack(table, stack);
  light_close(&carrier->slot);
  return token_of(tag, depth + 1, start);
}

RARE void finish_outermost_virtual(struct tracker *tracker, struct carrier *carrier,
                                   struct shadow_stack *stack) {
  visit_let_stack_go(tracker, carrier, stack);
  light_close(&carrier->slot);
}

HOT void leave(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
               uint64_t token, bool from_cycles) {
  light_open(&carrier->slot);
  bool counts = token_counts(tracker_tag(tracker), token);
  struct call_table *table = light_object(&carrier->slot);
  struct shadow_stack *stack = LIKELY(counts) ? stack_at_cursor(tracker, table) : NULL;
  uint32_t *count = LIKELY(stack) ? call_table_last_bucket(table, &tracker->tables) : NULL;
  if (UNLIKELY(!count || !is_own(carrier, stack, virtual_thread) ||
               table->cursor.placed != token_depth(token) || !table->cursor.node->histogram)) {
    general_exit(tracker, carrier, virtual_thread, token);
    return;
  }

  shadow_stack_open(stack);
  int64_t now = stamp(from_cycles);
  if (UNLIKELY(!visit_is_plain_time(stack, now))) {
    close_stack(table, stack);
    general_exit(tracker, carrier, virtual_thread, token);
    return;
  }
  ++*count;
  struct call_node *node = table->cursor.node;
  uint64_t start = token_start(token, shadow_stack_top(stack, &tracker->stacks));
  call_table_keep_duration(table, node, (int64_t)(visit_own_time(stack, now) - start));
  node->ns += now - PEEK(stack->stamp);
  POKE(stack->stamp, now);
  table->cursor.node = call_store_at(&tracker->tables, node->parent);
  uint32_t depth = --table->cursor.placed;
  shadow_stack_pop(stack, &tracker->stacks);
  close_stack(table, stack);
  if (virtual_thread) table->counts[STACK_LOOKUPS]++;
  if (virtual_thread && !depth) {
    finish_outermost_virtual(tracker, carrier, stack);
  } else {
    light_close(&carrier->slot);
  }
}

RARE uint64_t enter_by_clock(struct tracker *tracker, struct carrier *carrier,
                             uint64_t virtual_thread, uint32_t id) {
  return enter(tracker, carrier, virtual_thread, id, false);
}

RARE void leave_by_clock(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                         uint64_t token) {
  leave(tracker, carrier, virtual_thread, token, false);
}

uint64_t calls_enter(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                     uint32_t id) {
  if (UNLIKELY(!stamps.scale)) return enter_by_clock(tracker, carrier, virtual_thread, id);
  return enter(tracker, carrier, virtual_thread, id, true);
}

void calls_exit(struct tracker *tracker, struct carrier *carrier, uint64_t virtual_thread,
                uint64_t token) {
  if (LIKELY(stamps.scale)) {
    leave(tracker, carrier, virtual_thread, token, true);
  } else {
    leave_by_clock(tracker, carrier, virtual_thread, token);
  }
}
