#include "agent/wall/roster.h"

#include <stdatomic.h>

#include "lockfree/flag_set.h"
#include "lockfree/pages.h"

enum stage { FREE, OFFERED, WATCHED, RELEASED };

static struct entry {
  _Atomic(enum stage) stage;
  _Atomic(int64_t) start, end;
} * entries;

static struct flag_set *news_of[NEWS_KINDS];

bool roster_open(size_t capacity) {
  if (!entries) entries = pages_reserve(capacity * sizeof *entries);
  bool is_open = entries != NULL;
  for (int news = 0; news < NEWS_KINDS; news++) {
    if (!news_of[news]) news_of[news] = flag_set_create(capacity);
    is_open &= news_of[news] != NULL;
  }
  return is_open;
}

size_t roster_memory_per_thread(void) {
  return sizeof *entries;
}

static bool move(size_t index, enum stage from, enum stage to) {
  // Acquire and release: each move pairs with the one before.
  return atomic_compare_exchange_strong_explicit(&entries[index].stage, &from, to,
                                                 memory_order_acq_rel, memory_order_relaxed);
}

bool roster_is_free(size_t index) {
  return atomic_load_explicit(&entries[index].stage, memory_order_relaxed) == FREE;
}

void roster_offer(size_t index, int64_t start) {
  if (!roster_is_free(index)) return;
  atomic_store_explicit(&entries[index].start, start, memory_order_relaxed);
  atomic_store_explicit(&entries[index].end, 0, memory_order_relaxed);
  if (move(index, FREE, OFFERED)) roster_tell(NEWS_ARRIVAL, index);
}

void roster_note_end(size_t index, int64_t end) {
  atomic_store_explicit(&entries[index].end, end, memory_order_relaxed);
  roster_tell(NEWS_DEPARTURE, index);
}

void roster_tell(enum roster_news news, size_t index) {
  flag_set_raise(news_of[news], index);
}

void roster_each_news(enum roster_news news, void (*visit)(void *context, size_t index),
                      void *context) {
  flag_set_drain(news_of[news], visit, context);
}

bool roster_claim(size_t index) {
  return move(index, OFFERED, WATCHED);
}

struct lifetime roster_lifetime(size_t index) {
  return (struct lifetime){atomic_load_explicit(&entries[index].start, memory_order_relaxed),
                           atomic_load_explicit(&entries[index].end, memory_order_relaxed)};
}

void roster_release(size_t index) {
  move(index, WATCHED, RELEASED);
}

enum retirement roster_retire(size_t index) {
  if (move(index, OFFERED, FREE)) return RETIRED_UNSEEN;
  return roster_is_free(index) || move(index, RELEASED, FREE) ? RETIRED : STILL_WATCHED;
}
