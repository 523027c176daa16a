#include "agent/spans/slot.h"

_Static_assert(sizeof(struct span_slot) <= SPAN_BLOCK_SIZE, "a slot fits its block");
_Static_assert(HANDLE_SESSION_SHIFT + SPAN_SESSION_BITS <= 62, "a token needs two bits");

// Only a span's editors can make an exchange fail twice.
enum { ATTEMPTS = 64 };

bool span_is_of_this_run(uint64_t span) {
  return span >> HANDLE_SESSION_SHIFT == span_store.last_session &&
         state_life(span) == (uint32_t)span &&
         handle_offset(span) < metered_pool_end(&span_store.slots);
}

uint64_t span_id_in(uint64_t word) {
  uint64_t last = PEEK(span_store.last_id);
  return last - (uint32_t)(last - (word >> 32));
}

// Acquire and release: each exchange of a state pairs with the next, and with SEE.
static bool change_state(struct span_slot *slot, uint64_t *from, uint64_t to) {
  race_window();
  return atomic_compare_exchange_strong_explicit(&slot->state, from, to, memory_order_acq_rel,
                                                 memory_order_acquire);
}

// A late store to `parent_id` is harmless, since it says which span it was for.
static uint64_t number_one(uint64_t span, uint64_t parent_id) {
  struct span_slot *slot = slot_of(span);
  uint64_t state = SEE(slot->state), id = 0;
  for (int attempt = 0; attempt < ATTEMPTS && state_is_open(state, span); attempt++) {
    if (state & SLOT_NUMBERED) return span_id_in(state);
    if (!id) id = atomic_fetch_add_explicit(&span_store.last_id, 1, memory_order_relaxed) + 1;
    if (parent_id) SHOW(slot->parent_id, parent_id << 32 | (uint32_t)span);
    if (change_state(slot, &state, id << 32 | state | SLOT_NUMBERED)) return id;
  }
  return parent_id;
}

uint64_t span_number(uint64_t span) {
  uint64_t unnumbered[SPAN_DEPTH], id = 0;
  int count = 0;
  while (span && count < SPAN_DEPTH) {
    struct span_slot *slot = slot_of(span);
    uint64_t parent = SEE(slot->parent), state = SEE(slot->state);
    if (!state_is_open(state, span)) break;
    if (state & SLOT_NUMBERED) {
      id = span_id_in(state);
      break;
    }
    unnumbered[count++] = span;
    span = parent;
  }
  while (count > 0) id = number_one(unnumbered[--count], id);
  return id;
}

uint64_t span_close(uint64_t span) {
  struct span_slot *slot = slot_of(span);
  uint64_t state = SEE(slot->state);
  for (int attempt = 0; attempt < ATTEMPTS && state_is_open(state, span); attempt++) {
    if (change_state(slot, &state, state - SLOT_OPEN)) return state;
  }
  return 0;
}

uint64_t slot_parent_id(struct span_slot *slot, uint64_t state) {
  uint64_t link = SEE(slot->parent_id);
  return (uint32_t)link == state_life(state) ? span_id_in(link) : 0;
}

void slot_link_parent(struct span_slot *slot, bool insists) {
  uint64_t state = PEEK(slot->state), parent = PEEK(slot->parent);
  if (!parent || slot_parent_id(slot, state)) return;
  uint64_t its_state = SEE(slot_of(parent)->state);
  bool has_id = state_life(its_state) == (uint32_t)parent && its_state & SLOT_NUMBERED;
  uint64_t id = has_id ? span_id_in(its_state) : insists ? span_number(parent) : 0;
  if (id) SHOW(slot->parent_id, id << 32 | state_life(state));
}

void slot_give_to_collector(struct span_slot *slot) {
  slot_link_parent(slot, true);
  race_window();
  // Release: pairs with the collector's SEE.
  atomic_fetch_or_explicit(&slot->state, SLOT_FINISHED, memory_order_release);
}

void slot_clear_details(struct span_slot *slot) {
  for (int i = 0; i < SPAN_LABELS; i++) SHOW(slot->labels[i], 0);
  SHOW(slot->trace[0], 0);
  SHOW(slot->id_in_trace, 0);
}

void slot_free(struct span_slot *slot) {
  uint64_t state = PEEK(slot->state);
  SHOW(slot->state, state_life(state) - SLOT_OPEN);
  if (state & SLOT_DETAILED) slot_clear_details(slot);
  POKE(slot->is_cut_short, false);
  metered_pool_give(&span_store.slots, slot_offset(slot));
}
