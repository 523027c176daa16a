#include "lockfree/flag_set.h"

#include <stdatomic.h>
#include <stdint.h>

#include "lockfree/checking.h"
#include "lockfree/pages.h"

enum { WORD_BITS = 64 };

struct flag_set {
  size_t word_count;
  _Atomic(uint64_t) words[];
};

static size_t mapping_size(size_t word_count) {
  return sizeof(struct flag_set) + word_count * sizeof(uint64_t);
}

struct flag_set *flag_set_create(size_t capacity) {
  size_t word_count = capacity / WORD_BITS + 1;
  struct flag_set *set = pages_reserve(mapping_size(word_count));
  if (set) set->word_count = word_count;
  return set;
}

void flag_set_destroy(struct flag_set *set) {
  if (set) pages_release(set, mapping_size(set->word_count));
}

void flag_set_raise(struct flag_set *set, size_t index) {
  // Written even when already raised: a drain that is lowering it must see the caller's writes.
  atomic_fetch_or_explicit(&set->words[index / WORD_BITS], UINT64_C(1) << (index % WORD_BITS),
                           memory_order_release);
}

void flag_set_drain(struct flag_set *set, void (*visit)(void *context, size_t index),
                    void *context) {
  for (size_t word = 0; word < set->word_count; word++) {
    if (atomic_load_explicit(&set->words[word], memory_order_relaxed) == 0) continue;
    race_window();
    // Acquires the release in flag_set_raise.
    uint64_t raised = atomic_exchange_explicit(&set->words[word], 0, memory_order_acquire);
    for (; raised != 0; raised &= raised - 1) {
      visit(context, word * WORD_BITS + (size_t)__builtin_ctzll(raised));
    }
  }
}
