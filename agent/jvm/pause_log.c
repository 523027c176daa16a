#include "agent/jvm/pause_log.h"

#include <stdatomic.h>

static struct entry { _Atomic(int64_t) start, end, total_ns; } entries[PAUSES_KEPT];

// Twice the pauses that have ended, plus one during a pause.
static _Atomic(uint64_t) steps;
static int64_t total_ns;

static struct entry *next_entry(uint64_t step) {
  return &entries[(step / 2 + 1) % PAUSES_KEPT];
}

void pause_log_begin(int64_t now) {
  uint64_t step = atomic_load_explicit(&steps, memory_order_relaxed) | 1;
  atomic_store_explicit(&steps, step, memory_order_relaxed);
  // Release, here and below: pairs with the acquires of an entry in pause_log_read.
  atomic_store_explicit(&next_entry(step)->start, now, memory_order_release);
}

void pause_log_end(int64_t now) {
  uint64_t step = atomic_load_explicit(&steps, memory_order_relaxed);
  if (step % 2 == 0) return;
  struct entry *entry = next_entry(step);
  total_ns += now - atomic_load_explicit(&entry->start, memory_order_relaxed);
  atomic_store_explicit(&entry->end, now, memory_order_release);
  atomic_store_explicit(&entry->total_ns, total_ns, memory_order_release);
  // Release: pairs with the acquire in pause_log_latest.
  atomic_store_explicit(&steps, step + 1, memory_order_release);
}

bool pause_log_is_open(void) {
  return atomic_load_explicit(&steps, memory_order_relaxed) % 2;
}

uint64_t pause_log_latest(void) {
  // Acquire: pairs with the release in pause_log_end.
  return atomic_load_explicit(&steps, memory_order_acquire) / 2;
}

bool pause_log_read(uint64_t number, struct pause *pause) {
  if (!number || number > pause_log_latest()) return false;
  struct entry *entry = &entries[number % PAUSES_KEPT];
  // Acquire: a later pause's value comes with the step that began it.
  *pause = (struct pause){atomic_load_explicit(&entry->start, memory_order_acquire),
                          atomic_load_explicit(&entry->end, memory_order_acquire),
                          atomic_load_explicit(&entry->total_ns, memory_order_acquire)};
  uint64_t begun = (atomic_load_explicit(&steps, memory_order_relaxed) + 1) / 2;
  return begun < number + PAUSES_KEPT;
}

int64_t pause_log_total_until(int64_t time) {
  int64_t total = 0;
  struct pause pause;
  for (uint64_t number = pause_log_latest(); pause_log_read(number, &pause); number--) {
    if (pause.start < time) return pause.total_ns - (pause.end > time ? pause.end - time : 0);
    total = pause.total_ns - (pause.end - pause.start);
  }
  return total;
}
