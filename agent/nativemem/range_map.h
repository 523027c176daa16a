// Which site mapped each part of the address space. For one thread.
#ifndef DUNLIN_AGENT_NATIVEMEM_RANGE_MAP_H
#define DUNLIN_AGENT_NATIVEMEM_RANGE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Neighbours of one site and weight become one range. A part of a range has its share of the
// mappings, and at least one.
struct range {
  uintptr_t start, end;
  struct call_site *site;
  uint32_t mappings, weight;
};

struct range_map {
  struct range *ranges;  // in rising order
  size_t count, capacity;
  // Hears of each range that comes, and of each that goes. What replaces a range comes first.
  void (*account)(const struct range *range, bool comes);
};

// Forgets all between the two addresses. When a range would be split and there is no room for that,
// its smaller part goes too. Gives the weighted size of what was lost so.
uint64_t range_map_clear(struct range_map *map, uintptr_t start, uintptr_t end);

// For a place that is clear. False when there is no room.
bool range_map_add(struct range_map *map, struct range range);

bool range_map_holds(const struct range_map *map, uintptr_t address);

static inline uint64_t range_bytes(const struct range *range) {
  return (range->end - range->start) * range->weight;
}

#endif
