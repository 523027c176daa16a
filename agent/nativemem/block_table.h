// The blocks that are followed until they are freed: a word for each address.
//
// Invariants: a word that was put comes out exactly once, by a take or by a revision to 0. Whoever
// swaps it for 0 empties its slot. An address's cell in the filter is not 0 while it has a word.
// Progress: no lock. A take tries again only when a revision has just changed its word.
// Callers: any threads and handlers put and take, but for one address only its owner, as the
// allocator orders them. One thread at a time revises and visits.
#ifndef DUNLIN_AGENT_NATIVEMEM_BLOCK_TABLE_H
#define DUNLIN_AGENT_NATIVEMEM_BLOCK_TABLE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BLOCK_FILTER_CELLS = UINT16_MAX + 1 };

// Tells most addresses from those in a table. It may outlive the table, and be asked at any time.
struct block_filter {
  _Atomic(uint16_t) cells[BLOCK_FILTER_CELLS];
};

// Neighbours in the heap are neighbours here, so that few lines of it need to be in the cache.
static inline _Atomic(uint16_t) *block_filter_cell(struct block_filter *filter, uintptr_t address) {
  return &filter->cells[(uint16_t)(address >> 4 ^ address >> 20)];
}

static inline bool block_filter_may_hold(struct block_filter *filter, uintptr_t address) {
  return atomic_load_explicit(block_filter_cell(filter, address), memory_order_relaxed);
}

struct block_table;

// Stays within `memory` bytes, at least 4 KiB. NULL on failure. Destroying clears the filter.
struct block_table *block_table_create(size_t memory, struct block_filter *filter);
void block_table_destroy(struct block_table *table);

// For an address that is not there, and a word that is not 0. False when there is no room near its
// place, which hardly happens below nine tenths of the capacity.
bool block_table_put(struct block_table *table, uintptr_t address, uint64_t word, bool is_marked);

// 0 when it is not there.
uint64_t block_table_take(struct block_table *table, uintptr_t address);

struct block_revision {
  uint64_t (*propose)(void *context, uint64_t word);          // 0 removes it
  void (*commit)(void *context, uint64_t from, uint64_t to);  // unless it was taken meanwhile
  void *context;
};
void block_table_revise(struct block_table *table, const struct block_revision *revision);

// Visits the marked blocks and some others, without reading the whole table. `visit` tells which
// are marked. A block that comes or goes meanwhile may be given with another's word.
void block_table_visit_marked(struct block_table *table,
                              bool (*visit)(void *context, uintptr_t address, uint64_t word),
                              void *context);

size_t block_table_count(const struct block_table *table);
size_t block_table_capacity(const struct block_table *table);

#endif
