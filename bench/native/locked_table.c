#include "bench/native/locked_table.h"

#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BUCKET_COUNT = 1024 };

struct entry {
  struct entry *next;
  uint64_t hash;
  struct site_key key;
  struct site_totals totals;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct entry *buckets[BUCKET_COUNT];

static bool same_key(const struct site_key *a, const struct site_key *b) {
  return a->frame_count == b->frame_count && a->name_size == b->name_size &&
         memcmp(a->frames, b->frames, a->frame_count * sizeof *a->frames) == 0 &&
         memcmp(a->name, b->name, a->name_size) == 0;
}

static struct entry *new_entry(const struct site_key *key, uint64_t hash) {
  struct entry *entry = malloc(sizeof *entry);
  if (!entry) err(1, "malloc");
  *entry = (struct entry){.hash = hash, .key = *key};
  return entry;
}

void locked_table_count(const struct site_key *key, struct site_totals amount) {
  // The same hash as Dunlin's, and outside the lock.
  uint64_t hash = XXH3_64bits(key->frames, key->frame_count * sizeof *key->frames) ^
                  XXH3_64bits(key->name, key->name_size);
  struct entry **front = &buckets[hash % BUCKET_COUNT];
  pthread_mutex_lock(&mutex);
  struct entry **link = front;
  while (*link && !((*link)->hash == hash && same_key(&(*link)->key, key))) link = &(*link)->next;
  struct entry *entry = *link ? *link : new_entry(key, hash);
  if (entry != *front) {
    *link = entry->next;
    entry->next = *front;
    *front = entry;
  }
  entry->totals.bytes += amount.bytes;
  entry->totals.objects += amount.objects;
  pthread_mutex_unlock(&mutex);
}

uint64_t locked_table_objects(void) {
  uint64_t objects = 0;
  for (size_t i = 0; i < BUCKET_COUNT; i++) {
    for (struct entry *entry = buckets[i]; entry; entry = entry->next) {
      objects += entry->totals.objects;
    }
  }
  return objects;
}
