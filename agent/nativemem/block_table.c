#include "agent/nativemem/block_table.h"

#include <stdalign.h>
#include <sys/param.h>

#include "lockfree/checking.h"
#include "lockfree/pages.h"

// A full cell leaves room for the threads that find it nearly full at once.
enum { SLOTS = 8, FURTHEST = 63, MOST_BUCKETS = 1 << 22, FULL_CELL = UINT16_MAX / 2 };

struct bucket {
  _Atomic(uintptr_t) addresses[SLOTS];
  _Atomic(uint64_t) words[SLOTS];
};

struct block_table {
  struct block_filter *filter;
  size_t bucket_count, mapping_size;
  _Atomic(uint8_t) *reaches;  // the most steps that an address has had to go from each bucket
  _Atomic(uint8_t) *marks;
  alignas(CACHE_LINE) atomic_size_t count;
  alignas(CACHE_LINE) struct bucket buckets[];
};

struct block_table *block_table_create(size_t memory, struct block_filter *filter) {
  size_t count = (memory - sizeof(struct block_table)) / (sizeof(struct bucket) + 2);
  count = MIN(count, MOST_BUCKETS);
  size_t size = sizeof(struct block_table) + count * (sizeof(struct bucket) + 2);
  struct block_table *table = pages_reserve(size);
  if (!table) return NULL;
  table->filter = filter;
  table->bucket_count = count;
  table->mapping_size = size;
  table->reaches = (_Atomic(uint8_t) *)(table->buckets + count);
  table->marks = table->reaches + count;
  return table;
}

void block_table_destroy(struct block_table *table) {
  if (!table) return;
  for (size_t i = 0; i < BLOCK_FILTER_CELLS; i++) {
    atomic_store_explicit(&table->filter->cells[i], 0, memory_order_relaxed);
  }
  pages_release(table, table->mapping_size);
}

// One product alone makes clusters of evenly spaced addresses.
static size_t home_of(const struct block_table *table, uintptr_t address) {
  uint64_t product = address * 0x9e3779b97f4a7c15U;
  uint64_t hash = (product ^ product >> 32) * 0x9e3779b97f4a7c15U;
  return (hash >> 32) * table->bucket_count >> 32;
}

// The steps grow, so that full buckets do not run together.
static size_t after(const struct block_table *table, size_t index, int steps) {
  return (index + (size_t)steps) % table->bucket_count;
}

// Bounded: each failure means that the reach has grown.
static void extend_reach(_Atomic(uint8_t) *reach, uint8_t distance) {
  uint8_t seen = atomic_load_explicit(reach, memory_order_relaxed);
  while (seen < distance &&
         !atomic_compare_exchange_strong_explicit(reach, &seen, distance, memory_order_relaxed,
                                                  memory_order_relaxed)) {
  }
}

static int claim_slot(struct bucket *bucket, uintptr_t address) {
  for (int slot = 0; slot < SLOTS; slot++) {
    uintptr_t seen = atomic_load_explicit(&bucket->addresses[slot], memory_order_relaxed);
    // Acquire: pairs with the release in vacate.
    if (!seen &&
        atomic_compare_exchange_strong_explicit(&bucket->addresses[slot], &seen, address,
                                                memory_order_acquire, memory_order_relaxed)) {
      return slot;
    }
  }
  return -1;
}

bool block_table_put(struct block_table *table, uintptr_t address, uint64_t word, bool is_marked) {
  _Atomic(uint16_t) *cell = block_filter_cell(table->filter, address);
  if (atomic_load_explicit(cell, memory_order_relaxed) >= FULL_CELL) return false;
  size_t home = home_of(table, address);
  size_t index = home;
  for (int distance = 0; distance <= FURTHEST; index = after(table, index, ++distance)) {
    int slot = claim_slot(&table->buckets[index], address);
    if (slot < 0) continue;
    extend_reach(&table->reaches[home], (uint8_t)distance);
    atomic_fetch_add_explicit(cell, 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&table->count, 1, memory_order_relaxed);
    race_window();
    // Release: pairs with the acquires in word_in and swap.
    atomic_store_explicit(&table->buckets[index].words[slot], word, memory_order_release);
    // Release: pairs with the acquire in block_table_visit_marked.
    if (is_marked) atomic_exchange_explicit(&table->marks[index], 1, memory_order_release);
    return true;
  }
  return false;
}

static uint64_t word_in(struct bucket *bucket, int slot) {
  // Acquire: pairs with the release in block_table_put.
  return atomic_load_explicit(&bucket->words[slot], memory_order_acquire);
}

static uintptr_t address_in(struct bucket *bucket, int slot) {
  return atomic_load_explicit(&bucket->addresses[slot], memory_order_relaxed);
}

static bool swap(struct bucket *bucket, int slot, uint64_t from, uint64_t to) {
  race_window();
  // Acquire: pairs with the release in block_table_put.
  return atomic_compare_exchange_strong_explicit(&bucket->words[slot], &from, to,
                                                 memory_order_acq_rel, memory_order_relaxed);
}

static void vacate(struct block_table *table, struct bucket *bucket, int slot) {
  atomic_fetch_sub_explicit(block_filter_cell(table->filter, address_in(bucket, slot)), 1,
                            memory_order_relaxed);
  atomic_fetch_sub_explicit(&table->count, 1, memory_order_relaxed);
  // Release: pairs with the acquire in claim_slot.
  atomic_store_explicit(&bucket->addresses[slot], 0, memory_order_release);
}

// Between the last look and the swap, a revision may remove the word and an equal one take its
// slot. That block is then taken instead, which keeps the sums of the words right.
static uint64_t take_from(struct block_table *table, struct bucket *bucket, int slot,
                          uintptr_t address) {
  while (address_in(bucket, slot) == address) {
    uint64_t word = word_in(bucket, slot);
    if (!word || address_in(bucket, slot) != address) break;
    if (!swap(bucket, slot, word, 0)) continue;
    vacate(table, bucket, slot);
    return word;
  }
  return 0;
}

uint64_t block_table_take(struct block_table *table, uintptr_t address) {
  size_t index = home_of(table, address);
  int reach = atomic_load_explicit(&table->reaches[index], memory_order_relaxed);
  for (int distance = 0; distance <= reach; distance++) {
    if (distance) index = after(table, index, distance);
    for (int slot = 0; slot < SLOTS; slot++) {
      uint64_t word = take_from(table, &table->buckets[index], slot, address);
      if (word) return word;
    }
  }
  return 0;
}

void block_table_revise(struct block_table *table, const struct block_revision *revision) {
  for (size_t index = 0; index < table->bucket_count; index++) {
    struct bucket *bucket = &table->buckets[index];
    for (int slot = 0; slot < SLOTS; slot++) {
      uint64_t from = word_in(bucket, slot);
      uint64_t to = from ? revision->propose(revision->context, from) : 0;
      if (to == from || !swap(bucket, slot, from, to)) continue;
      if (!to) vacate(table, bucket, slot);
      revision->commit(revision->context, from, to);
    }
  }
}

void block_table_visit_marked(struct block_table *table,
                              bool (*visit)(void *context, uintptr_t address, uint64_t word),
                              void *context) {
  for (size_t index = 0; index < table->bucket_count; index++) {
    _Atomic(uint8_t) *mark = &table->marks[index];
    if (!atomic_load_explicit(mark, memory_order_relaxed)) continue;
    // Acquire: pairs with the release in block_table_put.
    atomic_exchange_explicit(mark, 0, memory_order_acquire);
    for (int slot = 0; slot < SLOTS; slot++) {
      uint64_t word = word_in(&table->buckets[index], slot);
      uintptr_t address = address_in(&table->buckets[index], slot);
      if (word && address && visit(context, address, word)) {
        atomic_fetch_or_explicit(mark, 1, memory_order_relaxed);
      }
    }
  }
}

size_t block_table_count(const struct block_table *table) {
  return atomic_load_explicit(&table->count, memory_order_relaxed);
}

size_t block_table_capacity(const struct block_table *table) {
  return table->bucket_count * SLOTS;
}
