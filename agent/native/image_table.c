#include "agent/native/image_table.h"

#include <stdatomic.h>
#include <string.h>

enum { IMAGE_WORDS = sizeof(struct image) / sizeof(uint64_t), GROUP_SIZE = 8, ATTEMPTS = 2 };

// Laid out so that a search among the usual few dozen libraries touches one page and few lines.
struct group {
  _Atomic uintptr_t begins[GROUP_SIZE];
  _Atomic uint64_t images[GROUP_SIZE][IMAGE_WORDS];
};

static struct {
  _Alignas(64) _Atomic uint64_t version;
  _Atomic size_t counts[2];
  struct group *copies[2];
} table;

static atomic_bool requests[IMAGE_TABLE_MOST_SLOTS];

bool image_table_start(struct allowance *allowance, size_t capacity) {
  for (size_t i = 0; i < 2; i++) {
    size_t size = (capacity / GROUP_SIZE + 1) * sizeof(struct group);
    table.copies[i] = allowance_resize(allowance, NULL, 0, size);
    if (!table.copies[i]) return false;
  }
  return true;
}

void image_table_publish(const struct image *const *images, size_t count) {
  uint64_t version = atomic_load_explicit(&table.version, memory_order_relaxed) + 1;
  // A late reader that sees any store below also sees that the version it began with has passed.
  atomic_thread_fence(memory_order_release);
  for (size_t i = 0; i < count; i++) {
    uint64_t words[IMAGE_WORDS];
    struct group *group = &table.copies[version % 2][i / GROUP_SIZE];
    memcpy(words, images[i], sizeof words);
    atomic_store_explicit(&group->begins[i % GROUP_SIZE], images[i]->begin, memory_order_relaxed);
    for (size_t word = 0; word < IMAGE_WORDS; word++) {
      atomic_store_explicit(&group->images[i % GROUP_SIZE][word], words[word],
                            memory_order_relaxed);
    }
  }
  atomic_store_explicit(&table.counts[version % 2], count, memory_order_relaxed);
  atomic_store_explicit(&table.version, version, memory_order_release);
}

static bool copy_nearest(size_t copy, uintptr_t address, struct image *image) {
  const struct group *groups = table.copies[copy];
  size_t low = 0;
  size_t high = atomic_load_explicit(&table.counts[copy], memory_order_relaxed);
  while (low < high) {
    size_t middle = (low + high) / 2;
    const _Atomic uintptr_t *begin = &groups[middle / GROUP_SIZE].begins[middle % GROUP_SIZE];
    if (atomic_load_explicit(begin, memory_order_relaxed) <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == 0) return false;
  const _Atomic uint64_t *entry = groups[(low - 1) / GROUP_SIZE].images[(low - 1) % GROUP_SIZE];
  uint64_t words[IMAGE_WORDS];
  for (size_t word = 0; word < IMAGE_WORDS; word++) {
    words[word] = atomic_load_explicit(&entry[word], memory_order_relaxed);
  }
  memcpy(image, words, sizeof words);
  return true;
}

bool image_table_find(uintptr_t address, struct image *image) {
  for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
    // Pairs with the release of the version in image_table_publish.
    uint64_t version = atomic_load_explicit(&table.version, memory_order_acquire);
    bool found = copy_nearest(version % 2, address, image);
    // Pairs with the release fence in image_table_publish.
    atomic_thread_fence(memory_order_acquire);
    if (atomic_load_explicit(&table.version, memory_order_relaxed) == version) {
      return found && image_holds(image, address);
    }
  }
  return false;
}

void image_table_request(size_t slot) {
  atomic_store_explicit(&requests[slot], true, memory_order_relaxed);
}

bool image_table_take_request(size_t slot) {
  return atomic_load_explicit(&requests[slot], memory_order_relaxed) &&
         atomic_exchange_explicit(&requests[slot], false, memory_order_relaxed);
}
