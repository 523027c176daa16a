#include "agent/spans/slot.h"

#include "agent/os/clock.h"
#include "agent/spans/exchange_x86_64.h"

_Static_assert(sizeof(struct span_slot) <= SPAN_BLOCK_SIZE, "a slot fits its block");
_Static_assert(HANDLE_SESSION_SHIFT + SPAN_SESSION_BITS <= 61, "a token needs three bits");

// Only a span's editors can make an exchange fail twice.
enum { ATTEMPTS = 64 };

bool span_is_of_this_run(uint64_t span) {
  return span >> HANDLE_SESSION_SHIFT == span_store.last_session &&
         state_life(span) == (uint32_t)span &&
         handle_offset(span) < metered_pool_end(&span_store.slots);
}

uint64_t span_around(uint64_t span) {
  struct span_slot *slot = slot_of(span);
  uint64_t around = SEE(slot->parent);
  if (!around || span_is_open(around)) return around;
  if (SEE(slot->kind) != SPAN_OF_API && !(SEE(slot->state) & SLOT_DETAILED)) return 0;
  for (int i = 0; i < SLOT_ANCESTORS; i++) {
    around = SEE(slot->ancestors[i]);
    if (span_is_open(around)) return around;
  }
  return 0;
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

static bool has_firm_id(uint64_t state) {
  return (state & (SLOT_NUMBERED | SLOT_TENTATIVE)) == SLOT_NUMBERED;
}

// If the slot is another span's by now, that one may get a record that it was not owed.
static void owe_from(struct span_slot *slot, int64_t until) {
  int64_t seen = PEEK(slot->owed_from);
  for (int attempt = 0; attempt < ATTEMPTS && (!seen || until < seen); attempt++) {
    if (atomic_compare_exchange_strong(&slot->owed_from, &seen, until)) return;
  }
}

// A late store to `parent_id` is harmless, since it says which span it was for.
static uint64_t number_one(uint64_t span, uint64_t parent_id, int64_t until) {
  struct span_slot *slot = slot_of(span);
  if (until) owe_from(slot, until);
  uint64_t state = SEE(slot->state), id = 0;
  for (int attempt = 0; attempt < ATTEMPTS && state_is_open(state, span); attempt++) {
    if (state & SLOT_NUMBERED) {
      if (until || has_firm_id(state) || change_state(slot, &state, state - SLOT_TENTATIVE)) {
        return span_id_in(state);
      }
      continue;
    }
    if (!id) id = atomic_fetch_add_explicit(&span_store.last_id, 1, memory_order_relaxed) + 1;
    if (parent_id) SHOW(slot->parent_id, parent_id << 32 | (uint32_t)span);
    uint64_t flags = until ? SLOT_NUMBERED | SLOT_TENTATIVE : SLOT_NUMBERED;
    if (change_state(slot, &state, id << 32 | state | flags)) return id;
  }
  return parent_id;
}

// With `until` 0, the ids are firm.
uint64_t span_number_tentatively(uint64_t span, int64_t until) {
  uint64_t chain[SPAN_DEPTH], id = 0;
  int count = 0;
  while (span && count < SPAN_DEPTH) {
    struct span_slot *slot = slot_of(span);
    uint64_t parent = SEE(slot->parent), state = SEE(slot->state);
    if (!state_is_open(state, span)) break;
    if (has_firm_id(state)) {
      id = span_id_in(state);
      break;
    }
    chain[count++] = span;
    span = parent;
  }
  while (count > 0) id = number_one(chain[--count], id, until);
  return id;
}

uint64_t span_number(uint64_t span) {
  return span_number_tentatively(span, 0);
}

// Those around it are numbered first and end later, so their ids stay if its own does.
uint64_t span_number_from_afar(uint64_t span) {
  struct span_slot *slot = slot_of(span);
  uint64_t state = SEE(slot->state), id = span_number(span);
  if (!id || state & SLOT_NUMBERED) return id;
  for (int64_t until = clock_now() + EXCHANGE_SETTLES_NS; clock_now() < until;) continue;
  state = SEE(slot->state);
  return state & SLOT_NUMBERED && span_id_in(state) == id ? id : 0;
}

uint64_t span_close(uint64_t span) {
  struct span_slot *slot = slot_of(span);
  uint64_t state = SEE(slot->state);
  for (int attempt = 0; attempt < ATTEMPTS && state_is_open(state, span); attempt++) {
    if (change_state(slot, &state, state - SLOT_OPEN)) return state;
  }
  return 0;
}

uint64_t slot_settle_id(struct span_slot *slot, uint64_t state, int64_t end) {
  int64_t owed_from = PEEK(slot->owed_from);
  POKE(slot->owed_from, 0);
  if (!(state & SLOT_TENTATIVE)) return state;
  if (state & SLOT_EDITORS || end >= owed_from) {
    atomic_fetch_and_explicit(&slot->state, ~(uint64_t)SLOT_TENTATIVE, memory_order_relaxed);
    return state - SLOT_TENTATIVE;
  }
  SHOW(slot->parent_id, 0);
  state = (state_life(state) - SLOT_OPEN) | (state & SLOT_DETAILED);
  SHOW(slot->state, state);
  return state;
}

uint64_t slot_parent_id(struct span_slot *slot, uint64_t state) {
  uint64_t link = SEE(slot->parent_id);
  return (uint32_t)link == state_life(state) ? span_id_in(link) : 0;
}

void slot_link_parent(struct span_slot *slot, bool insists) {
  uint64_t state = PEEK(slot->state), parent = PEEK(slot->parent);
  if (!parent || slot_parent_id(slot, state)) return;
  uint64_t its_state = SEE(slot_of(parent)->state);
  bool has_id = state_life(its_state) == (uint32_t)parent && has_firm_id(its_state);
  uint64_t id = has_id ? span_id_in(its_state) : insists ? span_number_from_afar(parent) : 0;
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
  SHOW(slot->parent_id, 0);
  POKE(slot->is_cut_short, false);
  POKE(slot->owed_from, 0);
  metered_pool_give(&span_store.slots, slot_offset(slot));
}
