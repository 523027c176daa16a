#include "agent/calls/tracker.h"

// Whichever part needs the memory gets it, up to these shares: a large program has many methods and
// contexts, and another has many virtual threads.
bool tracker_reserve(struct tracker *tracker, const struct tracker_setting *setting) {
  size_t memory = setting->memory;
  do {
    // A token with its top bit set is a span's.
    tracker->session = (tracker->session + 1) % (1U << (TAG_BITS - 1));
  } while (tracker->session % METHOD_EPOCHS == 0);
  tracker->setting = *setting;
  struct quota *quota = &tracker->quota;
  *quota = (struct quota){.limit = memory, .whole = setting->whole};
  tracker->methods = methods_create(tracker->session % METHOD_EPOCHS, memory / 2, quota);
  bool reserved = tracker->methods && call_store_init(&tracker->tables, memory / 4 * 3, quota) &&
                  stack_store_init(&tracker->stacks, memory, quota) &&
                  stack_index_init(&tracker->index, memory / 16, quota);
  if (!reserved) {
    tracker_release(tracker);
    return false;
  }
  // Tables are emptied each second, but a call that finds no room for its frame loses its time.
  tracker->tables.blocks.to_leave = memory / 8;
  call_store_review(&tracker->tables);
  return true;
}

void tracker_release(struct tracker *tracker) {
  methods_destroy(tracker->methods);
  tracker->methods = NULL;
  metered_pool_release(&tracker->tables.blocks);
  stack_store_release(&tracker->stacks);
  stack_index_release(&tracker->index);
  quota_give(&tracker->quota, quota_taken(&tracker->quota));
}

void tracker_open(struct tracker *tracker, uint32_t tag) {
  // Release: pairs with the acquire in tracker_tag.
  atomic_store_explicit(&tracker->tag, tag, memory_order_release);
}

// These two and a stranger's steps are sequentially consistent, so one side sees the other.
void tracker_close(struct tracker *tracker) {
  atomic_store(&tracker->tag, 0);
}

bool tracker_has_strangers(struct tracker *tracker) {
  return atomic_load(&tracker->strangers) != 0;
}

void tracker_forget(struct tracker *tracker, struct carrier *carrier) {
  struct call_table *table = light_remove(&carrier->slot);
  if (table) call_table_destroy(table, &tracker->tables);
  if (carrier->removed) call_table_destroy(carrier->removed, &tracker->tables);
  shadow_stack_destroy(PEEK(carrier->own_stack), &tracker->stacks);
  if (carrier->spare_stack)
    stack_index_remove(&tracker->index, &tracker->stacks, carrier->spare_stack);
  shadow_stack_destroy(carrier->spare_stack, &tracker->stacks);
  POKE(carrier->own_stack, NULL);
  POKE(carrier->cpu_clock, 0);
  POKE(carrier->is_carrying, false);
  carrier->removed = NULL;
  carrier->spare_stack = carrier->latest_virtual_stack = NULL;
}

void tracker_tidy(struct tracker *tracker) {
  metered_pool_rewind(&tracker->tables.blocks);
  call_store_review(&tracker->tables);
  metered_pool_rewind(&tracker->stacks.stacks);
  metered_pool_rewind(&tracker->stacks.chunks);
  POKE(tracker->has_rung, false);
}
