#include "agent/calls/running.h"

#include <sys/param.h>

#include "agent/calls/placing.h"
#include "agent/calls/stamps.h"

struct moment {
  int64_t stamp, paused;
};

static struct moment moment_of_round(const struct tracker *tracker, uint32_t round) {
  return (struct moment){PEEK(tracker->claims[round % CLAIM_ROUNDS].stamp),
                         PEEK(tracker->claims[round % CLAIM_ROUNDS].paused)};
}

static struct moment counted_until(const struct tracker *tracker, const struct shadow_stack *stack,
                                   uint64_t claim) {
  struct moment probed = {PEEK(stack->stamp), PEEK(stack->paused)};
  struct moment claimed = moment_of_round(tracker, (uint32_t)claim);
  return (uint32_t)claim && claimed.stamp > probed.stamp ? claimed : probed;
}

void running_take_back(struct tracker *tracker, struct shadow_stack *stack) {
  // Acquire: pairs with the release in claim. Release: pairs with the acquire in read_stack.
  uint64_t claim = atomic_exchange_explicit(&stack->claim, (uint64_t)PEEK(stack->version) << 32,
                                            memory_order_acq_rel);
  struct moment until = counted_until(tracker, stack, claim);
  POKE(stack->stamp, until.stamp);
  POKE(stack->paused, until.paused);
}

void running_begin_round(const struct claim_round *round) {
  struct tracker *tracker = round->tracker;
  if (!++tracker->claim_round) tracker->claim_round++;
  int64_t now = stamps_now();
  POKE(tracker->claims[tracker->claim_round % CLAIM_ROUNDS].stamp, now);
  POKE(tracker->claims[tracker->claim_round % CLAIM_ROUNDS].paused, stamps_paused_until(now));
}

struct reading {
  uint64_t claim, top;
  uint32_t depth, path_size;
  struct moment since;
};

// False when the stack is empty or its owner is at it.
static bool read_stack(const struct claim_round *round, const struct shadow_stack *stack,
                       bool is_virtual, struct reading *reading) {
  const struct stack_store *store = &round->tracker->stacks;
  // Acquire: pairs with the release in running_take_back, so a word that it wrote is seen only with
  // the version that it wrote it under, or a later one.
  reading->claim = atomic_load_explicit(&stack->claim, memory_order_acquire);
  // Acquire: pairs with the release in shadow_stack_close.
  uint32_t version = atomic_load_explicit(&stack->version, memory_order_acquire);
  reading->depth = PEEK(stack->depth);
  if (version % 2 || !reading->depth || (PEEK(stack->virtual_thread) != 0) != is_virtual) {
    return false;
  }
  reading->since = counted_until(round->tracker, stack, reading->claim);
  reading->top = shadow_stack_top(stack, store);
  reading->path_size = MIN(reading->depth, round->tracker->setting.depth);
  uint32_t offset = PEEK(stack->first_chunk);
  for (uint32_t i = 0; i < reading->path_size; i++) {
    if (!(offset = stack_above(store, offset))) return false;
    round->path[i] = method_index((uint32_t)PEEK(*stack_word(store, offset)));
  }
  // Acquire: pairs with the release fence in shadow_stack_open.
  atomic_thread_fence(memory_order_acquire);
  return PEEK(stack->version) == version;
}

static bool claim(const struct claim_round *round, struct shadow_stack *stack,
                  struct reading *reading, int64_t now) {
  bool was_claimed = (uint32_t)reading->claim != 0;
  // A constructor that threw from `super(…)` looks just like one that is still in there.
  if (reading->top & FRAME_DELEGATING && !was_claimed) return false;
  int64_t least = round->is_last || was_claimed ? 0 : 2 * CLAIM_AFTER;
  if (now - reading->since.stamp <= least) return false;
  race_window();
  // Release: pairs with the acquire in running_take_back.
  return atomic_compare_exchange_strong_explicit(
      &stack->claim, &reading->claim, reading->claim >> 32 << 32 | round->tracker->claim_round,
      memory_order_release, memory_order_relaxed);
}

static struct call_node *node_of(const struct claim_round *round, struct call_table *table,
                                 const struct reading *reading) {
  struct tracker *tracker = round->tracker;
  if (!table) return NULL;
  table->cursor = (struct call_cursor){.node = call_store_at(&tracker->tables, table->root)};
  for (uint32_t i = 0; i < reading->path_size; i++) {
    if (!place_callee(tracker, table, round->path[i])) break;
  }
  if (table->cursor.placed == reading->depth) return table->cursor.node;
  return place_leftover(tracker, table, method_index((uint32_t)reading->top));
}

// Gives the node that got the time, or NULL.
static struct call_node *claim_into(const struct claim_round *round, struct shadow_stack *stack,
                                    bool is_virtual, struct call_table **table) {
  struct tracker *tracker = round->tracker;
  struct moment now = moment_of_round(tracker, tracker->claim_round);
  struct reading reading;
  if (!read_stack(round, stack, is_virtual, &reading) || !claim(round, stack, &reading, now.stamp))
    return NULL;
  int64_t elapsed = now.stamp - reading.since.stamp;
  if (!*table) *table = call_table_create(&tracker->tables);
  struct call_node *node = node_of(round, *table, &reading);
  if (!node) {
    place_stray(tracker, method_index((uint32_t)reading.top), 0, elapsed);
    return NULL;
  }
  int64_t paused = MAX(0, MIN(now.paused - reading.since.paused, elapsed));
  node->ns += elapsed - paused;
  node->paused_ns += paused;
  return node;
}

struct call_table *running_claim_carrier(const struct claim_round *round, struct carrier *carrier,
                                         int64_t cpu_clock) {
  // Acquire: pairs with the release in visit_find_stack.
  struct shadow_stack *stack = atomic_load_explicit(&carrier->own_stack, memory_order_acquire);
  struct call_table *table = NULL;
  int64_t before = PEEK(carrier->cpu_clock);
  bool is_carrying = PEEK(carrier->is_carrying);
  struct call_node *node = stack ? claim_into(round, stack, false, &table) : NULL;
  if (node && cpu_clock > before && !is_carrying &&
      atomic_compare_exchange_strong(&carrier->cpu_clock, &before, cpu_clock) && before) {
    node->cpu_ns += cpu_clock - before;
  }
  return table;
}

struct call_table *running_claim_virtual(const struct claim_round *round) {
  const struct metered_pool *stacks = &round->tracker->stacks.stacks;
  struct call_table *table = NULL;
  for (size_t offset = metered_pool_end(stacks); (offset -= stacks->block_size);) {
    claim_into(round, metered_pool_at(stacks, (uint32_t)offset), true, &table);
  }
  return table;
}
