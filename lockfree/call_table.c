#include "lockfree/call_table.h"

#include <string.h>

// Nodes fill a block from the front, each on a cache line, and all else from the back. Offsets.
struct block {
  uint32_t next;
  uint32_t front, back;
};

enum { NODE_SIZE = sizeof(struct call_node), OCTAVE_SIZE = LOG_BUCKETS_PER_OCTAVE * 4 };
_Static_assert(NODE_SIZE == 64, "a node is one cache line");

bool call_store_init(struct call_store *store, size_t memory, struct quota *quota) {
  atomic_init(&store->in_use, 0);
  if (!metered_pool_init(&store->blocks, CALL_TABLE_BLOCK_SIZE, memory, quota)) return false;
  call_store_review(store);
  return true;
}

void call_store_review(struct call_store *store) {
  size_t most = metered_pool_reach(&store->blocks) * 2 / 3;
  // It shares a cache line with what every probe reads.
  if (most != atomic_load_explicit(&store->most_for_contexts, memory_order_relaxed)) {
    atomic_store_explicit(&store->most_for_contexts, most, memory_order_relaxed);
  }
}

static uint32_t take_block(struct call_store *store) {
  uint32_t offset = metered_pool_take(&store->blocks);
  if (!offset) return 0;
  atomic_fetch_add_explicit(&store->in_use, 1, memory_order_relaxed);
  *(struct block *)call_store_at(store, offset) =
      (struct block){.front = offset + NODE_SIZE, .back = offset + CALL_TABLE_BLOCK_SIZE};
  return offset;
}

static struct block *block_with_room(struct call_table *table, struct call_store *store,
                                     size_t size) {
  struct block *last = call_store_at(store, table->last_block);
  if (last->back - last->front >= size) return last;
  last->next = take_block(store);
  if (!last->next) return NULL;
  table->last_block = last->next;
  return call_store_at(store, last->next);
}

static uint32_t cut_from_back(struct call_store *store, struct block *block, size_t size) {
  if (!block) return 0;
  block->back -= (uint32_t)size;
  memset(call_store_at(store, block->back), 0, size);
  return block->back;
}

static uint32_t add_piece(struct call_table *table, struct call_store *store, size_t size) {
  return cut_from_back(store, block_with_room(table, store, size), size);
}

struct call_table *call_table_create(struct call_store *store) {
  uint32_t first = take_block(store);
  if (!first) return NULL;
  struct block *block = call_store_at(store, first);
  uint32_t root = cut_from_back(store, block, NODE_SIZE);
  struct call_table *table = call_store_at(store, cut_from_back(store, block, sizeof *table));
  table->first_block = table->last_block = first;
  table->root = root;
  return table;
}

void call_table_destroy(struct call_table *table, struct call_store *store) {
  size_t count = 0;
  for (uint32_t offset = table->first_block; offset; count++) {
    uint32_t next = ((struct block *)call_store_at(store, offset))->next;
    metered_pool_give(&store->blocks, offset);
    offset = next;
  }
  atomic_fetch_sub_explicit(&store->in_use, count, memory_order_relaxed);
}

static uint32_t histogram_of(struct call_table *table, struct call_store *store, uint32_t method) {
  if (method >= CALL_OVERFLOW) return 0;
  uint32_t *link = call_link(store, &table->histograms, method);
  if (!*link && (*link = add_piece(table, store, sizeof(struct call_histogram)))) {
    struct call_histogram *histogram = call_store_at(store, *link);
    histogram->branch.method = method;
    histogram->next = table->latest_histogram;
    table->latest_histogram = *link;
  }
  return *link;
}

static struct call_node *find_or_add(struct call_table *table, struct call_store *store,
                                     struct call_node *parent, uint32_t method) {
  uint32_t *link = call_link(store, &parent->children, method);
  if (*link) return call_store_at(store, *link);
  struct block *block = block_with_room(table, store, NODE_SIZE);
  if (!block) return NULL;
  *link = block->front;
  block->front += NODE_SIZE;
  table->node_count++;
  struct call_node *node = call_store_at(store, *link);
  *node = (struct call_node){.branch.method = method,
                             .parent = metered_pool_offset(&store->blocks, parent),
                             .histogram = histogram_of(table, store, method)};
  return node;
}

// A small table goes on, so that one thread with many contexts does not cost the others theirs.
struct call_node *call_table_add_child(struct call_table *table, struct call_store *store,
                                       struct call_node *parent, uint32_t method) {
  enum { FEW_NODES = 128 };
  bool is_crowded = atomic_load_explicit(&store->in_use, memory_order_relaxed) >=
                    atomic_load_explicit(&store->most_for_contexts, memory_order_relaxed);
  if (is_crowded && table->node_count >= FEW_NODES) return NULL;
  return find_or_add(table, store, parent, method);
}

struct call_node *call_table_overflow(struct call_table *table, struct call_store *store,
                                      uint32_t method) {
  enum { CACHED = 256 };
  uint32_t *cached = (uint32_t *)call_store_at(store, table->overflow_cache) + method % CACHED;
  // With no cache, or no node in it, this reads the block of zeros.
  struct call_node *node = call_store_at(store, *cached);
  if (node->branch.method == method) return node;

  struct call_node *mark =
      find_or_add(table, store, call_store_at(store, table->root), CALL_OVERFLOW);
  node = mark ? find_or_add(table, store, mark, method) : NULL;
  if (node && table->overflow_cache) {
    *cached = metered_pool_offset(&store->blocks, node);
  } else if (node && table->node_count > CACHED) {
    table->overflow_cache = add_piece(table, store, CACHED * sizeof *cached);
  }
  return node;
}

void call_table_flush(struct call_table *table, struct call_store *store) {
  if (!table->last_histogram) return;
  struct call_histogram *histogram = call_store_at(store, table->last_histogram);
  uint32_t *octave = &histogram->octaves[log_bucket_of(table->last_ns) / LOG_BUCKETS_PER_OCTAVE];
  if (!*octave) *octave = add_piece(table, store, OCTAVE_SIZE);
  uint32_t *count = call_table_last_bucket(table, store);
  if (count) {
    ++*count;
  } else {
    table->counts[CALLS_NOT_IN_HISTOGRAM]++;
  }
  table->last_histogram = 0;
}

void call_table_count_duration(struct call_table *table, struct call_store *store,
                               const struct call_node *node, int64_t ns) {
  call_table_flush(table, store);
  call_table_keep_duration(table, node, ns);
  if (!node->histogram) table->counts[CALLS_NOT_IN_HISTOGRAM]++;
}

void call_table_each_node(struct call_table *table, const struct call_store *store,
                          void (*visit)(void *context, struct call_node *node), void *context) {
  for (uint32_t offset = table->first_block; offset;) {
    const struct block *block = call_store_at(store, offset);
    for (uint32_t node = offset + NODE_SIZE; node < block->front; node += NODE_SIZE) {
      visit(context, call_store_at(store, node));
    }
    offset = block->next;
  }
}
