#include "agent/base/id_map.h"

#include <string.h>

struct __attribute__((packed, aligned(4))) id_map_entry {
  uint64_t key;
  uint32_t id;
};

enum { FIRST_CAPACITY = 256 };

static size_t home_of(const struct id_map *map, uint64_t key) {
  return ((key ^ (key >> 29)) * 0x9e3779b97f4a7c15U) >> __builtin_clzl(map->capacity - 1);
}

// The entry that holds `key`, or the empty one where it belongs.
static struct id_map_entry *find(const struct id_map *map, uint64_t key) {
  size_t mask = map->capacity - 1;
  size_t index = home_of(map, key);
  while (map->entries[index].id && map->entries[index].key != key) index = (index + 1) & mask;
  return &map->entries[index];
}

static bool grow(struct id_map *map) {
  struct id_map grown = *map;
  grown.capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY;
  size_t size = grown.capacity * sizeof *map->entries;
  grown.entries = allowance_resize(map->allowance, NULL, 0, size);
  if (!grown.entries) return false;
  // A page that is first read and then written faults twice, and the second interrupts every core.
  memset(grown.entries, 0, size);
  for (size_t i = 0; i < map->capacity; i++) {
    if (map->entries[i].id) *find(&grown, map->entries[i].key) = map->entries[i];
  }
  id_map_release(map);
  *map = grown;
  return true;
}

uint32_t id_map_get(const struct id_map *map, uint64_t key) {
  return map->count ? find(map, key)->id : 0;
}

void id_map_prefetch(const struct id_map *map, uint64_t key) {
  if (map->count) __builtin_prefetch(&map->entries[home_of(map, key)]);
}

bool id_map_put(struct id_map *map, uint64_t key, uint32_t id) {
  if (map->count >= map->capacity / 4 * 3 && !grow(map)) return false;
  struct id_map_entry *entry = find(map, key);
  map->count += entry->id == 0;
  *entry = (struct id_map_entry){key, id};
  return true;
}

void id_map_release(struct id_map *map) {
  allowance_free(map->allowance, map->entries, map->capacity * sizeof *map->entries);
  *map = (struct id_map){.allowance = map->allowance};
}
