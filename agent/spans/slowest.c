#include "agent/spans/slowest.h"

#include <sys/param.h>

enum { ATTEMPTS = 8, INDEXES = 1 << SPAN_INDEX_BITS };
// When many names are in use they get fewer places, which bounds the memory and the recording.
enum { PLACES_IN_ALL = 2048, FEWEST_PLACES = 2 };

static const uint64_t LONGEST = (UINT64_MAX >> SPAN_INDEX_BITS) - 1;

// A place is a duration above a slot's index, or 0.
struct board {
  _Atomic(uint64_t) places[SPAN_SLOWEST];
};

_Static_assert(sizeof(struct board) <= SPAN_BLOCK_SIZE, "a board fits its block");

static struct span_slot *slot_in(uint64_t place) {
  return place ? slot_at((uint32_t)(place % INDEXES) * SPAN_BLOCK_SIZE) : NULL;
}

// Bounded: each failure means that the end has risen.
static void reach_name(uint32_t name) {
  uint32_t end = PEEK(span_store.names_end);
  while (end <= name && !atomic_compare_exchange_strong(&span_store.names_end, &end, name + 1)) {
  }
}

static struct board *board_of(uint32_t name) {
  _Atomic(uint32_t) *known = &span_store.names[name].board;
  uint32_t offset = SEE(*known);
  struct board *fresh = offset ? NULL : span_block_take();
  if (fresh) {
    reach_name(name);
    // Release and acquire: pair with each other and with SEE, for the zeroed places.
    if (atomic_compare_exchange_strong_explicit(known, &offset,
                                                metered_pool_offset(&span_store.blocks, fresh),
                                                memory_order_acq_rel, memory_order_acquire)) {
      return fresh;
    }
    span_block_give(fresh);
  }
  return offset ? span_block_at(offset) : NULL;
}

struct weakest {
  _Atomic(uint64_t) *at;
  uint64_t place, next_weakest;
};

static struct weakest find_weakest(struct board *board) {
  struct weakest found = {board->places, UINT64_MAX, UINT64_MAX};
  for (uint32_t i = 0, count = PEEK(span_store.places); i < count; i++) {
    uint64_t place = PEEK(board->places[i]);
    found.next_weakest = MIN(found.next_weakest, MAX(place, found.place));
    if (place < found.place) found.at = &board->places[i], found.place = place;
  }
  return found;
}

static void raise_bar(struct span_name *name, uint64_t seen, uint64_t weakest) {
  uint64_t bar = ((weakest >> SPAN_INDEX_BITS) + 1) << SPAN_INDEX_BITS | seen % INDEXES;
  race_window();
  if (weakest && bar > seen) atomic_compare_exchange_strong(&name->bar, &seen, bar);
}

struct span_slot *slowest_offer(struct span_slot *slot) {
  struct span_name *name = &span_store.names[PEEK(slot->name)];
  struct board *board = board_of(PEEK(slot->name));
  uint64_t ns = MIN((uint64_t)PEEK(slot->duration), LONGEST);
  uint64_t own = ns << SPAN_INDEX_BITS | slot_offset(slot) / SPAN_BLOCK_SIZE;
  for (int attempt = 0; board && attempt < ATTEMPTS; attempt++) {
    // Acquire: pairs with the release in slowest_collect.
    uint64_t bar = SEE(name->bar);
    struct weakest weakest = find_weakest(board);
    if (weakest.place && ns <= weakest.place >> SPAN_INDEX_BITS) {
      raise_bar(name, bar, weakest.place);
      return slot;
    }
    race_window();
    // Release and acquire: each holder of a slot pairs with the next.
    if (atomic_compare_exchange_strong_explicit(weakest.at, &weakest.place, own,
                                                memory_order_acq_rel, memory_order_relaxed)) {
      raise_bar(name, bar, MIN(own, weakest.next_weakest));
      return slot_in(weakest.place);
    }
  }
  if (!board) return slot;
  // It kept losing the race for a place, and may be the slowest of all.
  slot_give_to_collector(slot);
  return NULL;
}

static uint32_t empty_board(struct board *board, uint32_t first) {
  for (int i = 0; i < SPAN_SLOWEST; i++) {
    if (!PEEK(board->places[i])) continue;
    // Acquire: pairs with the release in slowest_offer.
    struct span_slot *slot =
        slot_in(atomic_exchange_explicit(&board->places[i], 0, memory_order_acquire));
    slot->next = first;
    first = slot_offset(slot);
  }
  return first;
}

uint32_t slowest_collect(void) {
  static uint32_t collections;
  collections++;
  uint32_t first = 0, names_in_use = 0;
  for (uint32_t i = 0, end = PEEK(span_store.names_end); i < end; i++) {
    struct span_name *name = &span_store.names[i];
    uint32_t board = SEE(name->board), before = first;
    if (!board) continue;
    first = empty_board(span_block_at(board), first);
    names_in_use += first != before;
    race_window();
    SHOW(name->bar, collections % INDEXES);
  }
  size_t in_all = MIN(PLACES_IN_ALL, pool_capacity(span_store.slots.pool) / 4);
  size_t places = MIN(in_all / MAX(names_in_use, 1), SPAN_SLOWEST);
  POKE(span_store.places, (uint32_t)MAX(places, FEWEST_PLACES));
  return first;
}
