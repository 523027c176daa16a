#include "lockfree/site_table.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>
#include <urcu/rculfhash.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lockfree/checking.h"
#include "lockfree/circular_arena.h"
#include "lockfree/pages.h"
#include "lockfree/rcu.h"

enum {
  MIN_MEMORY = 64 * 1024,
  MIN_BUCKETS = 128,
  MAX_BUCKETS = 8192,  // liburcu starts threads to grow a table beyond this
  MEMORY_PER_BUCKET = 512,
  SHARD_COUNT = 4,
};

struct shard {
  alignas(CACHE_LINE) _Atomic(uint64_t) bytes;
  _Atomic(uint64_t) objects;
};

// What lookups read shares no cache line with what the counters or the maintainer write.
struct site {
  struct cds_lfht_node node;
  atomic_size_t frame_count;  // written last, to publish the key
  size_t name_size;
  uint64_t position;  // in the arena
  struct shard shards[SHARD_COUNT];
  struct site_notes notes;
  struct site *next_evicted;
  alignas(CACHE_LINE) uint64_t frames[];  // then the name
};

// Opens the mapping; the rest is the arena's.
struct site_table {
  struct cds_lfht *sites;
  size_t max_buckets;
  atomic_size_t bucket_count;
  alignas(CACHE_LINE) struct circular_arena arena;
  atomic_size_t site_count;
};

struct site_table *site_table_create(size_t memory) {
  if (memory < MIN_MEMORY) return NULL;
  size_t max_buckets = MAX_BUCKETS;
  while (max_buckets * MEMORY_PER_BUCKET > memory) max_buckets /= 2;
  size_t mapping_size =
      memory / CACHE_LINE * CACHE_LINE - max_buckets * sizeof(struct cds_lfht_node);
  struct site_table *table = pages_reserve(mapping_size);
  if (!table) return NULL;

  table->arena.memory = (char *)(table + 1);
  table->arena.capacity = mapping_size - sizeof *table;
  table->max_buckets = max_buckets;
  atomic_init(&table->bucket_count, MIN_BUCKETS);
  // liburcu aborts when it runs out of memory. Reserving all buckets now, untouched, leaves a
  // resize nothing to allocate. Without flags it starts no worker thread.
  table->sites = _cds_lfht_new(MIN_BUCKETS, max_buckets, max_buckets, 0, &cds_lfht_mm_mmap,
                               &urcu_mb_flavor, NULL);
  if (table->sites) return table;
  pages_release(table, mapping_size);
  return NULL;
}

// liburcu aborts when a thread registers twice.
static _Thread_local bool has_joined;

void site_table_join(void) {
  if (!has_joined) urcu_mb_register_thread();
  has_joined = true;
}

void site_table_leave(void) {
  if (has_joined) urcu_mb_unregister_thread();
  has_joined = false;
}

void site_table_enter(void) {
  read_section_begin();
}

void site_table_exit(void) {
  read_section_end();
}

static struct site *site_of(struct cds_lfht_node *node) {
  return (struct site *)node;
}

struct site_key site_key_of(const struct site *site) {
  // Acquires the release in new_site.
  size_t frame_count = atomic_load_explicit(&site->frame_count, memory_order_acquire);
  return (struct site_key){.name = (const char *)(site->frames + frame_count),
                           .name_size = site->name_size,
                           .frames = site->frames,
                           .frame_count = frame_count};
}

static unsigned long hash_key(const struct site_key *key) {
  return XXH3_64bits(key->frames, key->frame_count * sizeof *key->frames) ^
         XXH3_64bits(key->name, key->name_size);
}

// An empty name or stack may be NULL, which memcmp and memcpy do not allow.
static bool same_bytes(const void *left, const void *right, size_t size) {
  return size == 0 || memcmp(left, right, size) == 0;
}

static int has_key(struct cds_lfht_node *node, const void *wanted) {
  const struct site_key *key = wanted;
  struct site_key own = site_key_of(site_of(node));
  return own.frame_count == key->frame_count && own.name_size == key->name_size &&
         same_bytes(own.frames, key->frames, own.frame_count * sizeof *own.frames) &&
         same_bytes(own.name, key->name, own.name_size);
}

// The arena counts as crowded while it still has this much room, which is also the largest site.
static size_t headroom(const struct site_table *table) {
  return table->arena.capacity / 4;
}

static struct site *new_site(struct site_table *table, const struct site_key *key) {
  size_t frames_size = key->frame_count * sizeof *key->frames;
  size_t size = round_to_cache_line(sizeof(struct site) + frames_size + key->name_size);
  if (size > headroom(table)) return NULL;
  uint64_t position;
  struct site *site = circular_arena_claim(&table->arena, size, &position);
  if (!site) return NULL;

  memset(site, 0, sizeof *site);
  site->position = position;
  site->name_size = key->name_size;
  if (frames_size > 0) memcpy(site->frames, key->frames, frames_size);
  if (key->name_size > 0) memcpy(site->frames + key->frame_count, key->name, key->name_size);
  atomic_store_explicit(&site->frame_count, key->frame_count, memory_order_release);
  return site;
}

static struct site *add_site(struct site_table *table, const struct site_key *key,
                             unsigned long hash) {
  struct site *site = new_site(table, key);
  if (!site) return NULL;
  race_window();
  // If another thread added the key first, ours stays behind as a gap in the arena.
  struct site *winner = site_of(cds_lfht_add_unique(table->sites, hash, has_key, key, &site->node));
  if (winner == site) atomic_fetch_add_explicit(&table->site_count, 1, memory_order_relaxed);
  return winner;
}

struct site *site_table_count(struct site_table *table, const struct site_key *key, size_t shard,
                              struct site_totals amount) {
  unsigned long hash = hash_key(key);
  struct cds_lfht_iter found;
  cds_lfht_lookup(table->sites, hash, has_key, key, &found);
  struct site *site = found.node ? site_of(found.node) : add_site(table, key, hash);
  if (!site) return NULL;
  race_window();
  struct shard *counters = &site->shards[shard % SHARD_COUNT];
  atomic_fetch_add_explicit(&counters->bytes, amount.bytes, memory_order_relaxed);
  atomic_fetch_add_explicit(&counters->objects, amount.objects, memory_order_relaxed);
  return site;
}

struct site_totals site_totals_of(const struct site *site) {
  struct site_totals totals = {0};
  for (size_t i = 0; i < SHARD_COUNT; i++) {
    totals.bytes += atomic_load_explicit(&site->shards[i].bytes, memory_order_relaxed);
    totals.objects += atomic_load_explicit(&site->shards[i].objects, memory_order_relaxed);
  }
  return totals;
}

struct site_notes *site_notes_of(struct site *site) {
  return &site->notes;
}

// Needs no read section: only the maintainer, who is the caller, removes sites or resizes.
void site_table_each(struct site_table *table, void (*visit)(void *context, struct site *site),
                     void *context) {
  struct cds_lfht_iter at;
  for (cds_lfht_first(table->sites, &at); at.node; cds_lfht_next(table->sites, &at)) {
    struct site *site = site_of(at.node);
    // Acquires the release in new_site.
    (void)atomic_load_explicit(&site->frame_count, memory_order_acquire);
    visit(context, site);
  }
}

struct eviction {
  struct site_table *table;
  uint64_t below;
  struct site *sites;
};

static void unlink_if_old(void *context, struct site *site) {
  struct eviction *eviction = context;
  if (site->position >= eviction->below) return;
  cds_lfht_del(eviction->table->sites, &site->node);
  atomic_fetch_sub_explicit(&eviction->table->site_count, 1, memory_order_relaxed);
  site->next_evicted = eviction->sites;
  eviction->sites = site;
}

// Keeps the newest half of the arena. A site that is still hot comes back with its next sample.
static void evict(struct site_table *table, const struct site_reclaimer *reclaimer) {
  struct eviction eviction = {
      .table = table, .below = circular_arena_end(&table->arena) - table->arena.capacity / 2};
  wait_for_readers();  // every site claimed so far is now linked, or has lost to a twin
  site_table_each(table, unlink_if_old, &eviction);
  wait_for_readers();  // nobody is still counting in them or about to publish them
  reclaimer->drain(reclaimer->context);
  for (struct site *site = eviction.sites; site; site = site->next_evicted) {
    reclaimer->retire(reclaimer->context, site);
  }
  circular_arena_free(&table->arena, eviction.below);
}

static bool needs_room(const struct site_table *table) {
  return circular_arena_used(&table->arena) > table->arena.capacity - headroom(table);
}

static bool needs_buckets(const struct site_table *table) {
  size_t bucket_count = atomic_load_explicit(&table->bucket_count, memory_order_relaxed);
  return bucket_count < table->max_buckets &&
         atomic_load_explicit(&table->site_count, memory_order_relaxed) > bucket_count;
}

bool site_table_is_crowded(const struct site_table *table) {
  return needs_room(table) || needs_buckets(table);
}

void site_table_maintain(struct site_table *table, const struct site_reclaimer *reclaimer) {
  if (needs_room(table)) evict(table, reclaimer);
  while (needs_buckets(table)) {
    size_t doubled = 2 * atomic_load_explicit(&table->bucket_count, memory_order_relaxed);
    cds_lfht_resize(table->sites, doubled);
    atomic_store_explicit(&table->bucket_count, doubled, memory_order_relaxed);
  }
}

size_t site_table_memory(const struct site_table *table) {
  uint64_t end = circular_arena_end(&table->arena);
  size_t bucket_count = atomic_load_explicit(&table->bucket_count, memory_order_relaxed);
  return sizeof *table + (end < table->arena.capacity ? end : table->arena.capacity) +
         bucket_count * sizeof(struct cds_lfht_node);
}

void site_table_destroy(struct site_table *table) {
  if (!table) return;
  struct eviction everything = {.table = table, .below = UINT64_MAX};
  site_table_each(table, unlink_if_old, &everything);  // liburcu destroys only an empty table
  cds_lfht_destroy(table->sites, NULL);
  pages_release(table, sizeof *table + table->arena.capacity);
}
