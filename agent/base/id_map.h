// A map from 64-bit keys to non-zero 32-bit ids, paid for from an allowance. One thread at a time.
#ifndef DUNLIN_AGENT_BASE_ID_MAP_H
#define DUNLIN_AGENT_BASE_ID_MAP_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/base/allowance.h"

// Set `allowance` and zero the rest.
struct id_map {
  struct allowance *allowance;
  struct id_map_entry *entries;
  size_t capacity;
  size_t count;
};

// Returns 0 for an absent key.
uint32_t id_map_get(const struct id_map *map, uint64_t key);

// Starts the cache miss that a look-up of `key` would take.
void id_map_prefetch(const struct id_map *map, uint64_t key);

// Adds or replaces. False when the allowance is spent.
bool id_map_put(struct id_map *map, uint64_t key, uint32_t id);

// Frees the memory and leaves an empty, usable map.
void id_map_release(struct id_map *map);

#endif
