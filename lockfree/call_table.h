// One thread's calling-context tree, with exact counts, and a histogram for each method. It is a
// chain of blocks that the merger takes whole (see light_handover.h).
//
// Invariants: a node is made after its parent, and none moves. Contexts stop at a lower number of
// blocks than the rest, so that methods keep their counts and histograms when contexts run out.
// Progress: wait-free. A look-up is logarithmic in the number of the caller's callees.
// Callers: one thread at a time for each table, and any number for the store.
#ifndef DUNLIN_LOCKFREE_CALL_TABLE_H
#define DUNLIN_LOCKFREE_CALL_TABLE_H

#include "lockfree/log_buckets.h"
#include "lockfree/metered_pool.h"

enum { CALL_TABLE_BLOCK_SIZE = 2048 };

// Methods that stand for marks. Real ones are from 1 and lower than these.
enum { CALL_OVERFLOW = 0x7ffffffe, CALL_TRUNCATED = 0x7fffffff };

struct call_store {
  struct metered_pool blocks;
  atomic_size_t most_for_contexts;
  atomic_size_t in_use;
};

bool call_store_init(struct call_store *store, size_t memory, struct quota *quota);

// Fits the number of blocks for contexts to what the quota's other users have left. Any thread.
void call_store_review(struct call_store *store);

// Siblings form a digital search tree on their methods' bits, which needs no resizing. Links are
// offsets in the store.
struct call_branch {
  uint32_t method;
  uint32_t siblings[2];
};

struct call_node {
  struct call_branch branch;
  uint32_t children;
  uint32_t parent;     // 0 for the root
  uint32_t histogram;  // 0 for a mark, and when there was no room
  uint64_t calls, calls_made;
  int64_t ns, paused_ns, cpu_ns;
};

struct call_histogram {
  struct call_branch branch;
  uint32_t next;
  uint32_t octaves[LOG_OCTAVES];  // each is LOG_BUCKETS_PER_OCTAVE 32-bit counts
};

enum call_count {
  CALLS_REPAIRED,
  CALLS_NOT_IN_HISTOGRAM,
  STACK_LOOKUPS,
  STACK_MISSES,
  CALL_COUNTS,
};

struct call_table {
  // For the owner's use.
  struct call_cursor {
    void *stack;
    struct call_node *node;
    uint32_t version, placed;
  } cursor;
  // The latest duration goes into its histogram with the next one, so that a probe does not wait
  // for a chain of loads that begins at its own stamp.
  uint64_t last_ns;
  uint32_t last_histogram;  // 0 when there is none
  uint32_t peak_depth;
  uint64_t counts[CALL_COUNTS];

  uint32_t node_count;
  uint32_t histograms, latest_histogram;
  uint32_t first_block, last_block;
  uint32_t root;
  uint32_t overflow_cache;  // nodes under `[overflow]`, by their methods' low bits
};

// NULL when the store is full.
struct call_table *call_table_create(struct call_store *store);
void call_table_destroy(struct call_table *table, struct call_store *store);

static inline void *call_store_at(const struct call_store *store, uint32_t offset) {
  return metered_pool_at(&store->blocks, offset);
}

// The link that leads to `method`'s branch, or is 0 and would.
static inline uint32_t *call_link(const struct call_store *store, uint32_t *link, uint32_t method) {
  for (uint32_t bits = method; *link; bits >>= 1) {
    struct call_branch *branch = (struct call_branch *)call_store_at(store, *link);
    if (branch->method == method) break;
    link = &branch->siblings[bits & 1];
  }
  return link;
}

// These give NULL when there is no room.

struct call_node *call_table_add_child(struct call_table *table, struct call_store *store,
                                       struct call_node *parent, uint32_t method);

static inline struct call_node *call_table_child(struct call_table *table, struct call_store *store,
                                                 struct call_node *parent, uint32_t method) {
  uint32_t found = *call_link(store, &parent->children, method);
  if (__builtin_expect(!found, 0)) return call_table_add_child(table, store, parent, method);
  return (struct call_node *)call_store_at(store, found);
}

// The node `[overflow];method`.
struct call_node *call_table_overflow(struct call_table *table, struct call_store *store,
                                      uint32_t method);

// The count that the latest duration adds one to. NULL when call_table_flush must see to it.
static inline uint32_t *call_table_last_bucket(const struct call_table *table,
                                               const struct call_store *store) {
  uint32_t bucket = log_bucket_of(table->last_ns);
  struct call_histogram *histogram =
      (struct call_histogram *)call_store_at(store, table->last_histogram);
  // Offset 0 is a block of zeros, and so a histogram without octaves.
  uint32_t octave = histogram->octaves[bucket / LOG_BUCKETS_PER_OCTAVE];
  uint32_t *count = (uint32_t *)call_store_at(store, octave) + bucket % LOG_BUCKETS_PER_OCTAVE;
  return __builtin_expect(octave && *count < UINT32_MAX, 1) ? count : NULL;
}

// Once the latest is counted. The node has a histogram.
static inline void call_table_keep_duration(struct call_table *table, const struct call_node *node,
                                            int64_t ns) {
  table->last_histogram = node->histogram;
  table->last_ns = ns > 0 ? (uint64_t)ns : 0;
}

void call_table_count_duration(struct call_table *table, struct call_store *store,
                               const struct call_node *node, int64_t ns);

// Before the histograms are read.
void call_table_flush(struct call_table *table, struct call_store *store);

// For the merger. Each node but the root, parents first.
void call_table_each_node(struct call_table *table, const struct call_store *store,
                          void (*visit)(void *context, struct call_node *node), void *context);

#endif
