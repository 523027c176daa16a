#include "agent/timing/class_marks.h"

#include <stdatomic.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lockfree/pages.h"

enum { ALL_MARKS = CLASS_PROBED | CLASS_CURRENT | CLASS_VISITED | CLASS_TIMED };
enum { LONGEST_SEARCH = 64 };

// All accesses are relaxed: an entry stands for nothing but itself.
struct class_marks {
  size_t memory, capacity;
  atomic_size_t current, timed;
  _Atomic(uint32_t) entries[];
};

struct class_marks *class_marks_create(size_t memory) {
  struct class_marks *marks = pages_reserve(memory);
  if (!marks) return NULL;
  marks->memory = memory;
  marks->capacity = (memory - sizeof *marks) / sizeof *marks->entries;
  return marks;
}

void class_marks_destroy(struct class_marks *marks) {
  if (marks) pages_release(marks, marks->memory);
}

size_t class_marks_memory(const struct class_marks *marks) {
  return marks ? marks->memory : 0;
}

static _Atomic(uint32_t) *find(struct class_marks *marks, struct text name, bool may_add) {
  uint64_t hash = XXH3_64bits(name.bytes, name.size);
  uint32_t fingerprint = ((uint32_t)(hash >> 32) & ~ALL_MARKS) | (ALL_MARKS + 1);
  for (size_t step = 0; step < LONGEST_SEARCH; step++) {
    _Atomic(uint32_t) *entry = &marks->entries[((uint32_t)hash + step) % marks->capacity];
    uint32_t seen = atomic_load_explicit(entry, memory_order_relaxed);
    if (!seen && !may_add) return NULL;
    if (!seen && atomic_compare_exchange_strong_explicit(
                     entry, &seen, fingerprint, memory_order_relaxed, memory_order_relaxed)) {
      return entry;
    }
    if ((seen & ~ALL_MARKS) == fingerprint) return entry;
  }
  return NULL;
}

bool class_marks_add(struct class_marks *marks, struct text name, uint32_t added) {
  _Atomic(uint32_t) *entry = find(marks, name, true);
  if (!entry) return false;
  uint32_t fresh = added & ~atomic_fetch_or_explicit(entry, added, memory_order_relaxed);
  if (fresh & CLASS_CURRENT) atomic_fetch_add_explicit(&marks->current, 1, memory_order_relaxed);
  if (fresh & CLASS_TIMED) atomic_fetch_add_explicit(&marks->timed, 1, memory_order_relaxed);
  return true;
}

uint32_t class_marks_of(const struct class_marks *marks, struct text name) {
  _Atomic(uint32_t) *entry = find((struct class_marks *)marks, name, false);
  return entry ? atomic_load_explicit(entry, memory_order_relaxed) & ALL_MARKS : 0;
}

size_t class_marks_current(const struct class_marks *marks) {
  return atomic_load_explicit(&marks->current, memory_order_relaxed);
}

size_t class_marks_timed(const struct class_marks *marks) {
  return atomic_load_explicit(&marks->timed, memory_order_relaxed);
}

void class_marks_begin_plan(struct class_marks *marks) {
  atomic_store_explicit(&marks->timed, 0, memory_order_relaxed);
  atomic_store_explicit(&marks->current, 0, memory_order_relaxed);
  for (_Atomic(uint32_t) *entry = marks->entries; entry < marks->entries + marks->capacity;
       entry++) {
    if (!atomic_load_explicit(entry, memory_order_relaxed)) continue;
    atomic_fetch_and_explicit(entry, ~(uint32_t)(ALL_MARKS - CLASS_PROBED), memory_order_relaxed);
  }
}

void class_marks_forget_restored(struct class_marks *marks) {
  for (_Atomic(uint32_t) *entry = marks->entries; entry < marks->entries + marks->capacity;
       entry++) {
    uint32_t seen = atomic_load_explicit(entry, memory_order_relaxed);
    if ((seen & ALL_MARKS) != (CLASS_PROBED | CLASS_VISITED)) continue;
    // Fails if the class has just been given probes again.
    atomic_compare_exchange_strong_explicit(entry, &seen, seen & ~(uint32_t)CLASS_PROBED,
                                            memory_order_relaxed, memory_order_relaxed);
  }
}
