#include "agent/locks/tokens.h"

#include "lockfree/checking.h"
#include "lockfree/pages.h"

enum { FEWEST_ENTRIES = 64, MOST_ENTRIES = 1 << 17, LONGEST_SEARCH = 24 };

struct entry {
  _Atomic(uint64_t) key, token;
};

static _Atomic(struct entry *) table;
static atomic_size_t capacity;

bool tokens_open(struct quota *quota, size_t memory) {
  size_t count = FEWEST_ENTRIES;
  while (count < MOST_ENTRIES && 2 * count * sizeof(struct entry) <= memory) count *= 2;
  if (!table) table = pages_reserve(MOST_ENTRIES * sizeof(struct entry));
  if (!table || !quota_take(quota, count * sizeof(struct entry))) return false;
  capacity = count;
  return true;
}

void tokens_release(void) {
  if (table) pages_clear(table, MOST_ENTRIES * sizeof(struct entry));
}

// Threads' ids come in runs, which this spreads evenly. The steps grow.
static struct entry *candidate(uint64_t key, size_t step) {
  size_t home = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) * capacity >> 32;
  return &table[(home + step * (step + 1) / 2) & (capacity - 1)];
}

uint64_t tokens_put(uint64_t key, uint64_t token) {
  for (size_t step = 0; step < LONGEST_SEARCH; step++) {
    struct entry *entry = candidate(key, step);
    uint64_t seen = entry->key;
    if (seen == key) return atomic_exchange(&entry->token, token);
    race_window();
    if (!seen && atomic_compare_exchange_strong(&entry->key, &seen, key)) {
      entry->token = token;
      return 0;
    }
  }
  return token;
}

// The exchange fails only if the table was released meanwhile.
uint64_t tokens_take(uint64_t key) {
  for (size_t step = 0; capacity && step < LONGEST_SEARCH; step++) {
    struct entry *entry = candidate(key, step);
    if (entry->key != key) continue;
    uint64_t token = entry->token;
    race_window();
    return atomic_compare_exchange_strong(&entry->key, &key, 0) ? token : 0;
  }
  return 0;
}
