#include "lockfree/count_table.h"

#include <string.h>

#include "lockfree/handover.h"

enum { ROOT_BITS = 6 };

// The entries under a root form a digital search tree on their hashes, which needs no resizing.
struct entry {
  struct entry *below[2];
  uint32_t hash, size;
  struct count count;
  uint64_t words[];
};

struct block {
  struct block *older;
  size_t used;  // of `space`, in words
  uint64_t space[COUNT_TABLE_BLOCK_SIZE / sizeof(uint64_t) - 2];
};

// Opens the first block.
struct index {
  struct block *newest;
  struct entry *roots[1 << ROOT_BITS];
};

enum {
  SPACE = sizeof((struct block *)0)->space / sizeof(uint64_t),
  INDEX_WORDS = sizeof(struct index) / sizeof(uint64_t),
  ENTRY_WORDS = sizeof(struct entry) / sizeof(uint64_t),
};
_Static_assert(INDEX_WORDS + ENTRY_WORDS + LONGEST_COUNT_KEY <= SPACE, "any key fits a new table");

static struct index *new_index(struct pool *blocks) {
  struct block *first = pool_take(blocks);
  if (!first) return NULL;
  first->older = NULL;
  first->used = INDEX_WORDS;
  struct index *index = (struct index *)first->space;
  *index = (struct index){.newest = first};
  return index;
}

static struct entry *new_entry(struct index *index, struct pool *blocks, struct count_key key) {
  struct block *block = index->newest;
  if (block->used + ENTRY_WORDS + key.size > SPACE) {
    if (!(block = pool_take(blocks))) return NULL;
    block->older = index->newest;
    block->used = 0;
    index->newest = block;
  }
  struct entry *entry = (struct entry *)(block->space + block->used);
  block->used += ENTRY_WORDS + key.size;
  *entry = (struct entry){.size = (uint32_t)key.size};
  memcpy(entry->words, key.words, key.size * sizeof *key.words);
  return entry;
}

static uint32_t hash_of(struct count_key key) {
  // The products do not wait for each other.
  static const uint64_t MIX = 0x9e3779b97f4a7c15U;
  uint64_t hash = key.size;
  for (size_t i = 0; i < key.size; i++) hash = (hash << 23 | hash >> 41) ^ key.words[i] * MIX;
  return (uint32_t)((hash ^ hash >> 32) * MIX >> 32);
}

static bool has_key(const struct entry *entry, struct count_key key) {
  if (entry->size != key.size) return false;
  uint64_t differences = 0;
  for (size_t i = 0; i < key.size; i++) differences |= entry->words[i] ^ key.words[i];
  return !differences;
}

static enum count_result add(struct index *index, struct pool *blocks, struct count_key key,
                             uint64_t amount) {
  uint32_t hash = hash_of(key);
  struct entry **link = &index->roots[hash >> (32 - ROOT_BITS)];
  for (uint32_t bits = hash << ROOT_BITS; *link; bits <<= 1) {
    if ((*link)->hash == hash && has_key(*link, key)) break;
    link = &(*link)->below[bits >> 31];
  }
  enum count_result result = *link ? COUNT_OF_KNOWN_KEY : COUNT_OF_NEW_KEY;
  if (!*link && !(*link = new_entry(index, blocks, key))) return COUNT_REFUSED;
  (*link)->hash = hash;
  (*link)->count.times++;
  (*link)->count.sum += amount;
  return result;
}

enum count_result count_table_add(struct count_table *table, struct pool *blocks,
                                  struct count_key key, uint64_t amount) {
  void *index;
  if (!handover_open(&table->current, &index)) return COUNT_REFUSED;
  if (!index) index = new_index(blocks);
  enum count_result result = index ? add(index, blocks, key, amount) : COUNT_REFUSED;
  handover_close(&table->current, index);
  return result;
}

bool count_table_take(struct count_table *table, struct pool *blocks,
                      void (*visit)(void *context, struct count_key key, struct count count),
                      void *context) {
  void *index;
  if (!handover_peek(&table->current, &index)) return false;
  if (!index) return true;
  if (!handover_take(&table->current, index)) return false;
  for (struct block *block = ((struct index *)index)->newest, *older; block; block = older) {
    older = block->older;
    for (size_t at = older ? 0 : INDEX_WORDS; at < block->used;) {
      const struct entry *entry = (const struct entry *)(block->space + at);
      visit(context, (struct count_key){entry->words, entry->size}, entry->count);
      at += ENTRY_WORDS + entry->size;
    }
    pool_give(blocks, block);
  }
  return true;
}
