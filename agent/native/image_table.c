#include "agent/native/image_table.h"

#include <stdatomic.h>
#include <string.h>

enum { IMAGE_WORDS = sizeof(struct image) / sizeof(uint64_t), ATTEMPTS = 2 };

struct entry {
  _Atomic uint64_t words[IMAGE_WORDS];
};

struct copy {
  _Atomic size_t count;
  _Atomic uintptr_t *begins;  // apart from the entries, so that a search touches few cache lines
  struct entry *entries;
};

static struct {
  _Alignas(64) _Atomic uint64_t version;
  struct copy copies[2];
} table;

static atomic_bool requests[IMAGE_TABLE_MOST_SLOTS];

bool image_table_start(struct allowance *allowance, size_t capacity) {
  for (size_t i = 0; i < 2; i++) {
    size_t size = capacity * (sizeof(uintptr_t) + sizeof(struct entry));
    struct copy *copy = &table.copies[i];
    copy->begins = allowance_resize(allowance, NULL, 0, size);
    if (!copy->begins) return false;
    copy->entries = (struct entry *)(copy->begins + capacity);
  }
  return true;
}

void image_table_publish(const struct image *const *images, size_t count) {
  uint64_t version = atomic_load_explicit(&table.version, memory_order_relaxed) + 1;
  struct copy *copy = &table.copies[version % 2];
  // A late reader that sees any store below also sees that the version it began with has passed.
  atomic_thread_fence(memory_order_release);
  for (size_t i = 0; i < count; i++) {
    uint64_t words[IMAGE_WORDS];
    memcpy(words, images[i], sizeof words);
    atomic_store_explicit(&copy->begins[i], images[i]->begin, memory_order_relaxed);
    for (size_t word = 0; word < IMAGE_WORDS; word++) {
      atomic_store_explicit(&copy->entries[i].words[word], words[word], memory_order_relaxed);
    }
  }
  atomic_store_explicit(&copy->count, count, memory_order_relaxed);
  atomic_store_explicit(&table.version, version, memory_order_release);
}

static bool copy_nearest(const struct copy *copy, uintptr_t address, struct image *image) {
  size_t low = 0;
  size_t high = atomic_load_explicit(&copy->count, memory_order_relaxed);
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (atomic_load_explicit(&copy->begins[middle], memory_order_relaxed) <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == 0) return false;
  uint64_t words[IMAGE_WORDS];
  for (size_t word = 0; word < IMAGE_WORDS; word++) {
    words[word] = atomic_load_explicit(&copy->entries[low - 1].words[word], memory_order_relaxed);
  }
  memcpy(image, words, sizeof words);
  return true;
}

bool image_table_find(uintptr_t address, struct image *image) {
  for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
    // Pairs with the release of the version in image_table_publish.
    uint64_t version = atomic_load_explicit(&table.version, memory_order_acquire);
    bool found = copy_nearest(&table.copies[version % 2], address, image);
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
