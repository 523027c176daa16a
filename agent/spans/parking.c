#include "agent/spans/parking.h"

#include "agent/calls/shorthand.h"
#include "lockfree/checking.h"
#include "lockfree/pages.h"

enum { WINDOW = 16, TIME_BITS = 16, EMPTY = 0, BEING_WRITTEN = 1 };

struct parking_entry {
  _Atomic(uint64_t) span, outer;
  _Atomic(int64_t) since;
};

static size_t size_of(const struct parking *parking) {
  return (parking->capacity + WINDOW) * (sizeof *parking->keys + sizeof *parking->entries);
}

bool parking_init(struct parking *parking, size_t capacity, struct quota *quota) {
  *parking = (struct parking){.capacity = capacity, .quota = quota};
  parking->keys = pages_reserve(size_of(parking));
  if (parking->keys) parking->entries = (void *)(parking->keys + capacity + WINDOW);
  return parking->keys != NULL;
}

void parking_release(struct parking *parking) {
  if (parking->keys) pages_release(parking->keys, size_of(parking));
  parking->keys = NULL;
}

static bool pay(struct parking *parking) {
  if (PEEK(parking->is_paid_for)) return true;
  if (!quota_take(parking->quota, size_of(parking))) return false;
  if (atomic_exchange_explicit(&parking->is_paid_for, true, memory_order_relaxed)) {
    quota_give(parking->quota, size_of(parking));
  }
  return true;
}

// Threads' ids come in runs, which would fill one window after another.
static size_t window_of(const struct parking *parking, uint64_t virtual_thread) {
  return (virtual_thread * 0x9e3779b97f4a7c15U >> 32) * parking->capacity >> 32;
}

static bool change_key(struct parking *parking, size_t place, uint64_t from, uint64_t to) {
  race_window();
  // Acquire and release: each holder of an entry pairs with the next.
  return atomic_compare_exchange_strong_explicit(&parking->keys[place], &from, to,
                                                 memory_order_acq_rel, memory_order_relaxed);
}

bool parking_put(struct parking *parking, uint64_t virtual_thread, struct parked parked) {
  if (!pay(parking)) return false;
  for (size_t first = window_of(parking, virtual_thread), i = first; i < first + WINDOW; i++) {
    if (PEEK(parking->keys[i]) || !change_key(parking, i, EMPTY, BEING_WRITTEN)) continue;
    POKE(parking->entries[i].span, parked.span);
    POKE(parking->entries[i].outer, parked.outer);
    POKE(parking->entries[i].since, parked.since);
    // Release: pairs with the acquire in key_at.
    atomic_store_explicit(&parking->keys[i], virtual_thread << TIME_BITS | (uint16_t)parked.since,
                          memory_order_release);
    return true;
  }
  return false;
}

static uint64_t key_at(struct parking *parking, size_t place) {
  // Acquire: pairs with the release in parking_put.
  return atomic_load_explicit(&parking->keys[place], memory_order_acquire);
}

static struct parked read_entry(struct parking_entry *entry) {
  return (struct parked){PEEK(entry->span), PEEK(entry->outer), PEEK(entry->since)};
}

struct parked parking_take(struct parking *parking, uint64_t virtual_thread) {
  if (!PEEK(parking->is_paid_for)) return (struct parked){0};
  for (size_t first = window_of(parking, virtual_thread), i = first; i < first + WINDOW; i++) {
    uint64_t key = key_at(parking, i);
    if (key >> TIME_BITS != virtual_thread) continue;
    struct parked parked = read_entry(&parking->entries[i]);
    if (change_key(parking, i, key, EMPTY)) return parked;
  }
  return (struct parked){0};
}

void parking_tidy(struct parking *parking, bool (*is_open)(uint64_t span)) {
  if (!PEEK(parking->is_paid_for)) return;
  for (size_t i = 0; i < parking->capacity + WINDOW; i++) {
    uint64_t key = key_at(parking, i);
    if (key <= BEING_WRITTEN) continue;
    struct parked parked = read_entry(&parking->entries[i]);
    if (!is_open(parked.span) && !is_open(parked.outer)) change_key(parking, i, key, EMPTY);
  }
}
