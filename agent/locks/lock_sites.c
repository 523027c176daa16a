#include "agent/locks/lock_sites.h"

#include <sys/param.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lockfree/checking.h"
#include "lockfree/metered_pool.h"
#include "lockfree/pages.h"

enum { BLOCK_SIZE = 256, MEMORY_PER_SITE = 2048, FEWEST_SITES = 32, MOST_SITES = 4096 };
enum { LONGEST_SEARCH = 8 };
enum { FREE = 0, BEING_FILLED = 1, IS_HASH = 2 };

// In `holds`, beside the count.
static const uint32_t IS_WHOLE = UINT32_C(1) << 31;

// A site's name, and then its words, run through a chain of these.
struct block {
  uint32_t next;
  char bytes[BLOCK_SIZE - sizeof(uint32_t)];
};

// Relaxed. `check` is the glimpse mixed with the hash, so a torn pair is a miss.
struct memo {
  _Atomic(uint64_t) check, hash;
};

static struct metered_pool blocks;
static struct lock_site *sites;
static struct memo *memos;
static size_t capacity;
static atomic_size_t site_count, block_count;

static size_t table_size(void) {
  return capacity * (sizeof *sites + sizeof *memos);
}

bool lock_sites_open(struct quota *quota, size_t memory) {
  capacity = FEWEST_SITES;
  while (capacity < MOST_SITES && 2 * capacity * MEMORY_PER_SITE <= memory) capacity *= 2;
  site_count = block_count = 0;
  sites = quota_take(quota, table_size()) ? pages_reserve(table_size()) : NULL;
  if (!sites) return false;
  memos = (struct memo *)(sites + capacity);
  return metered_pool_init(&blocks, BLOCK_SIZE, memory, quota);
}

void lock_sites_release(void) {
  metered_pool_release(&blocks);
  if (sites) pages_release(sites, table_size());
  sites = NULL;
}

static struct lock_site *candidate(uint64_t hash, size_t step) {
  return &sites[((hash >> 32) + step) & (capacity - 1)];
}

static bool has_hash(const struct lock_site *site, uint64_t hash) {
  return atomic_load_explicit(&site->hash, memory_order_relaxed) == hash;
}

void lock_sites_drop(struct lock_site *site) {
  // Release: pairs with the acquire in lock_sites_sweep.
  if (site) atomic_fetch_sub_explicit(&site->holds, 1, memory_order_release);
}

// The place may be swept and filled again between the two looks at its hash.
static struct lock_site *find(uint64_t hash) {
  for (size_t step = 0; step < LONGEST_SEARCH; step++) {
    struct lock_site *site = candidate(hash, step);
    if (!has_hash(site, hash)) continue;
    race_window();
    // Acquire: pairs with the release in add.
    uint32_t holds = atomic_fetch_add_explicit(&site->holds, 1, memory_order_acquire);
    if (holds & IS_WHOLE && has_hash(site, hash)) return site;
    lock_sites_drop(site);
  }
  return NULL;
}

static void give_chain(uint32_t offset) {
  while (offset) {
    uint32_t next = ((struct block *)metered_pool_at(&blocks, offset))->next;
    metered_pool_give(&blocks, offset);
    atomic_fetch_sub_explicit(&block_count, 1, memory_order_relaxed);
    offset = next;
  }
}

// 0 when there is no room.
static uint32_t take_chain(size_t size) {
  uint32_t first = 0;
  for (size_t room = 0; room <= size; room += sizeof((struct block *)NULL)->bytes) {
    uint32_t offset = metered_pool_take(&blocks);
    if (!offset) {
      give_chain(first);
      return 0;
    }
    atomic_fetch_add_explicit(&block_count, 1, memory_order_relaxed);
    ((struct block *)metered_pool_at(&blocks, offset))->next = first;
    first = offset;
  }
  return first;
}

struct cursor {
  uint32_t block;
  size_t used;
};

// The next bytes of the chain that lie together: at most `*size`, which it lowers to their number.
static char *advance(struct cursor *cursor, size_t *size) {
  struct block *block = metered_pool_at(&blocks, cursor->block);
  char *bytes = block->bytes + cursor->used;
  *size = MIN(*size, sizeof block->bytes - cursor->used);
  cursor->used += *size;
  if (cursor->used == sizeof block->bytes) *cursor = (struct cursor){block->next, 0};
  return bytes;
}

static void write_bytes(struct cursor *cursor, const void *from, size_t size) {
  for (size_t done = 0, part; (part = size - done) > 0; done += part) {
    char *to = advance(cursor, &part);
    memcpy(to, (const char *)from + done, part);
  }
}

static void read_bytes(struct cursor *cursor, void *to, size_t size) {
  for (size_t done = 0, part; (part = size - done) > 0; done += part) {
    const char *from = advance(cursor, &part);
    memcpy((char *)to + done, from, part);
  }
}

static struct lock_site *claim(uint64_t hash) {
  for (size_t step = 0; step < LONGEST_SEARCH; step++) {
    struct lock_site *site = candidate(hash, step);
    uint64_t expected = FREE;
    // Acquire: pairs with the release in vacate.
    if (has_hash(site, FREE) &&
        atomic_compare_exchange_strong_explicit(&site->hash, &expected, BEING_FILLED,
                                                memory_order_acquire, memory_order_relaxed)) {
      atomic_fetch_add_explicit(&site_count, 1, memory_order_relaxed);
      return site;
    }
  }
  return NULL;
}

static void vacate(struct lock_site *site) {
  give_chain(site->first_block);
  atomic_fetch_sub_explicit(&site_count, 1, memory_order_relaxed);
  // Release: pairs with the acquire in claim.
  atomic_store_explicit(&site->hash, FREE, memory_order_release);
}

static struct lock_site *add(uint64_t hash, struct text lock, const uint64_t *words,
                             size_t word_count) {
  struct lock_site *site = claim(hash);
  if (!site) return NULL;
  site->first_block = take_chain(lock.size + word_count * sizeof *words);
  if (!site->first_block) {
    vacate(site);
    return NULL;
  }
  site->name_size = (uint32_t)lock.size;
  site->word_count = (uint32_t)word_count;
  site->context = site->generation = 0;
  struct cursor cursor = {site->first_block, 0};
  write_bytes(&cursor, lock.bytes, lock.size);
  write_bytes(&cursor, words, word_count * sizeof *words);
  // Release: pairs with the acquires in find and lock_sites_sweep.
  atomic_fetch_add_explicit(&site->holds, IS_WHOLE + 1, memory_order_release);
  race_window();
  atomic_store_explicit(&site->hash, hash, memory_order_relaxed);
  return site;
}

struct lock_site *lock_sites_hold(struct text lock, const uint64_t *words, size_t word_count) {
  uint64_t of_lock = XXH3_64bits(lock.bytes, lock.size);
  uint64_t hash = XXH3_64bits_withSeed(words, word_count * sizeof *words, of_lock) | IS_HASH;
  struct lock_site *site = find(hash);
  return site ? site : add(hash, lock, words, word_count);
}

void lock_sites_remember(uint64_t glimpse, const struct lock_site *site) {
  struct memo *memo = &memos[glimpse & (capacity - 1)];
  uint64_t hash = atomic_load_explicit(&site->hash, memory_order_relaxed);
  atomic_store_explicit(&memo->hash, hash, memory_order_relaxed);
  race_window();
  atomic_store_explicit(&memo->check, glimpse ^ hash, memory_order_relaxed);
}

struct lock_site *lock_sites_recall(uint64_t glimpse) {
  const struct memo *memo = &memos[glimpse & (capacity - 1)];
  uint64_t hash = atomic_load_explicit(&memo->hash, memory_order_relaxed);
  uint64_t check = atomic_load_explicit(&memo->check, memory_order_relaxed);
  return hash && check == (glimpse ^ hash) ? find(hash) : NULL;
}

void lock_sites_read(const struct lock_site *site, char *name, uint64_t *words) {
  struct cursor cursor = {site->first_block, 0};
  read_bytes(&cursor, name, site->name_size);
  read_bytes(&cursor, words, site->word_count * sizeof *words);
}

void lock_sites_sweep(void) {
  if (!atomic_load_explicit(&site_count, memory_order_relaxed)) return;
  for (struct lock_site *site = sites; site < sites + capacity; site++) {
    uint32_t unheld = IS_WHOLE;
    // Acquire: pairs with the releases in add and lock_sites_drop.
    if (atomic_load_explicit(&site->holds, memory_order_relaxed) == unheld &&
        atomic_compare_exchange_strong_explicit(&site->holds, &unheld, 0, memory_order_acquire,
                                                memory_order_relaxed)) {
      race_window();
      vacate(site);
    }
  }
  metered_pool_rewind(&blocks);
}

bool lock_sites_are_crowded(void) {
  return atomic_load_explicit(&site_count, memory_order_relaxed) > capacity / 4 ||
         atomic_load_explicit(&block_count, memory_order_relaxed) > metered_pool_reach(&blocks) / 4;
}
