#include "agent/nativemem/call_sites.h"

#include <stdalign.h>
#include <string.h>
#include <sys/param.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lockfree/checking.h"
#include "lockfree/pages.h"
#include "lockfree/pool.h"

enum { WINDOW = 48, PIECE_WORDS = 15 };

// An entry's state counts its holders and its readers, who are comparing its stack.
static const uint64_t HOLDER = 1;
static const uint64_t READER = (uint64_t)1 << 40;
static const uint64_t FINDABLE = (uint64_t)1 << 62;
static const uint64_t ALIVE = (uint64_t)1 << 63;

struct piece {
  struct piece *next;
  uint64_t words[PIECE_WORDS];
};

struct entry {
  struct call_site site;
  _Atomic(uint64_t) state;
  struct piece *stack;
  size_t size;
};
_Static_assert(sizeof(struct entry) + sizeof(uint32_t) <= CALL_SITE_MEMORY, "an entry has grown");

struct call_sites {
  struct pool *pieces;
  size_t capacity, mapping_size;
  _Atomic(uint32_t) *tags;  // 0 for a free entry, else from the hash
  alignas(CACHE_LINE) atomic_size_t count, pieces_used;
  alignas(CACHE_LINE) struct entry entries[];
};

static struct entry *entry_of(const struct call_site *site) {
  return (struct entry *)site;
}

struct call_sites *call_sites_create(size_t capacity, size_t stack_memory) {
  size_t size = sizeof(struct call_sites) + capacity * (sizeof(struct entry) + sizeof(uint32_t));
  struct call_sites *sites = pages_reserve(size);
  if (!sites) return NULL;
  sites->capacity = capacity;
  sites->mapping_size = size;
  sites->tags = (_Atomic(uint32_t) *)(sites->entries + capacity);
  atomic_init(&sites->tags[0], 1);
  atomic_init(&sites->entries[0].state, ALIVE + HOLDER);
  sites->pieces = pool_create(sizeof(struct piece), stack_memory / (sizeof(struct piece) + 1));
  if (sites->pieces) return sites;
  call_sites_destroy(sites);
  return NULL;
}

void call_sites_destroy(struct call_sites *sites) {
  if (!sites) return;
  pool_destroy(sites->pieces);
  pages_release(sites, sites->mapping_size);
}

static void give_pieces(struct call_sites *sites, struct entry *entry) {
  while (entry->stack) {
    struct piece *piece = entry->stack;
    entry->stack = piece->next;
    pool_give(sites->pieces, piece);
    atomic_fetch_sub_explicit(&sites->pieces_used, 1, memory_order_relaxed);
  }
  entry->size = 0;
}

static bool store_stack(struct call_sites *sites, struct entry *entry, const uint64_t *words,
                        size_t size) {
  struct piece **link = &entry->stack;
  for (size_t done = 0, from = 0; done < size; done += PIECE_WORDS) {
    struct piece *piece = pool_take_between(sites->pieces, from, SIZE_MAX);
    if (!piece) {
      give_pieces(sites, entry);
      return false;
    }
    atomic_fetch_add_explicit(&sites->pieces_used, 1, memory_order_relaxed);
    from = pool_index(sites->pieces, piece);
    piece->next = NULL;
    memcpy(piece->words, words + done, MIN(size - done, PIECE_WORDS) * sizeof *words);
    *link = piece;
    link = &piece->next;
  }
  entry->size = size;
  return true;
}

static bool has_stack(const struct entry *entry, const uint64_t *words, size_t size) {
  if (entry->size != size) return false;
  const struct piece *piece = entry->stack;
  for (size_t done = 0; done < size; done += PIECE_WORDS, piece = piece->next) {
    if (memcmp(piece->words, words + done, MIN(size - done, PIECE_WORDS) * sizeof *words) != 0) {
      return false;
    }
  }
  return true;
}

static bool hold_if_equal(struct entry *entry, const uint64_t *words, size_t size) {
  race_window();
  // Acquire: pairs with the release in add.
  uint64_t state = atomic_fetch_add_explicit(&entry->state, READER + HOLDER, memory_order_acquire);
  race_window();
  bool is_equal = state & FINDABLE && has_stack(entry, words, size);
  // Release: pairs with the acquire in change_state.
  atomic_fetch_sub_explicit(&entry->state, READER + (is_equal ? 0 : HOLDER), memory_order_release);
  return is_equal;
}

static void free_entry(struct call_sites *sites, size_t index) {
  // Release: pairs with the acquire in add.
  atomic_store_explicit(&sites->tags[index], 0, memory_order_release);
}

static struct call_site *add(struct call_sites *sites, size_t home, uint32_t tag,
                             const uint64_t *words, size_t size) {
  for (size_t index = home; index < home + WINDOW; index++) {
    uint32_t seen = atomic_load_explicit(&sites->tags[index], memory_order_relaxed);
    // Acquire: pairs with the release in free_entry.
    if (seen || !atomic_compare_exchange_strong_explicit(
                    &sites->tags[index], &seen, tag, memory_order_acquire, memory_order_relaxed)) {
      continue;
    }
    struct entry *entry = &sites->entries[index];
    if (!store_stack(sites, entry, words, size)) {
      free_entry(sites, index);
      return NULL;
    }
    race_window();
    atomic_fetch_add_explicit(&sites->count, 1, memory_order_relaxed);
    // Release: pairs with the acquires in hold_if_equal and call_sites_next.
    atomic_fetch_add_explicit(&entry->state, ALIVE + FINDABLE + HOLDER, memory_order_release);
    return &entry->site;
  }
  return NULL;
}

struct call_site *call_sites_find(struct call_sites *sites, const uint64_t *words, size_t size,
                                  bool *was_added) {
  uint64_t hash = XXH3_64bits(words, size * sizeof *words);
  size_t home = (hash >> 32) * (sites->capacity - WINDOW + 1) >> 32;
  uint32_t tag = (uint32_t)hash | 1;
  *was_added = false;
  for (size_t index = home; index < home + WINDOW; index++) {
    if (atomic_load_explicit(&sites->tags[index], memory_order_relaxed) == tag &&
        hold_if_equal(&sites->entries[index], words, size)) {
      return &sites->entries[index].site;
    }
  }
  struct call_site *site = add(sites, home, tag, words, size);
  *was_added = site != NULL;
  return site;
}

struct call_site *call_sites_overflow(struct call_sites *sites) {
  return &sites->entries[0].site;
}

void call_site_hold(struct call_site *site) {
  atomic_fetch_add_explicit(&entry_of(site)->state, HOLDER, memory_order_relaxed);
}

void call_site_release(struct call_site *site) {
  // Release: pairs with the acquire in change_state.
  atomic_fetch_sub_explicit(&entry_of(site)->state, HOLDER, memory_order_release);
}

uint32_t call_sites_number(const struct call_sites *sites, const struct call_site *site) {
  return (uint32_t)(entry_of(site) - sites->entries);
}

struct call_site *call_sites_at(struct call_sites *sites, uint32_t number) {
  return &sites->entries[number].site;
}

size_t call_sites_count(const struct call_sites *sites) {
  return atomic_load_explicit(&sites->count, memory_order_relaxed);
}

size_t call_sites_capacity(const struct call_sites *sites) {
  return sites->capacity;
}

double call_sites_stack_share(const struct call_sites *sites) {
  return (double)atomic_load_explicit(&sites->pieces_used, memory_order_relaxed) /
         (double)pool_capacity(sites->pieces);
}

bool call_sites_are_crowded(const struct call_sites *sites) {
  return call_sites_count(sites) > sites->capacity / 2 || call_sites_stack_share(sites) > 0.5;
}

size_t call_sites_memory(const struct call_sites *sites) {
  return sites->mapping_size + pool_high_water(sites->pieces) * sizeof(struct piece);
}

struct call_site *call_sites_next(struct call_sites *sites, const struct call_site *site) {
  for (size_t i = site ? call_sites_number(sites, site) + 1 : 0; i < sites->capacity; i++) {
    // Acquire: pairs with the release in add.
    if (atomic_load_explicit(&sites->tags[i], memory_order_relaxed) &&
        atomic_load_explicit(&sites->entries[i].state, memory_order_acquire) & ALIVE) {
      return &sites->entries[i].site;
    }
  }
  return NULL;
}

size_t call_site_read_stack(const struct call_site *site, uint64_t *words) {
  const struct entry *entry = entry_of(site);
  const struct piece *piece = entry->stack;
  for (size_t done = 0; done < entry->size; done += PIECE_WORDS, piece = piece->next) {
    memcpy(words + done, piece->words, MIN(entry->size - done, PIECE_WORDS) * sizeof *words);
  }
  return entry->size;
}

// Clears `flags`, unless something is counted in the bits of `busy`.
static bool change_state(struct entry *entry, uint64_t busy, uint64_t flags) {
  uint64_t state = atomic_load_explicit(&entry->state, memory_order_relaxed);
  race_window();
  // Acquire: pairs with the releases in hold_if_equal and call_site_release.
  return !(state & busy) &&
         atomic_compare_exchange_strong_explicit(&entry->state, &state, state & ~flags,
                                                 memory_order_acquire, memory_order_relaxed);
}

void call_sites_drop_stack(struct call_sites *sites, struct call_site *site) {
  struct entry *entry = entry_of(site);
  if (entry->stack && change_state(entry, FINDABLE - READER, FINDABLE)) give_pieces(sites, entry);
}

bool call_site_retire(struct call_site *site) {
  return change_state(entry_of(site), FINDABLE - HOLDER, ALIVE | FINDABLE);
}

void call_sites_remove(struct call_sites *sites, struct call_site *site) {
  give_pieces(sites, entry_of(site));
  memset(site, 0, sizeof *site);
  atomic_fetch_sub_explicit(&sites->count, 1, memory_order_relaxed);
  free_entry(sites, call_sites_number(sites, site));
}
