#include "agent/nativemem/range_map.h"

#include <string.h>

static size_t first_ending_after(const struct range_map *map, uintptr_t address) {
  size_t low = 0;
  for (size_t high = map->count; low < high;) {
    size_t middle = (low + high) / 2;
    if (map->ranges[middle].end > address) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

static void replace(struct range_map *map, size_t from, size_t to, const struct range *with,
                    size_t count) {
  for (size_t i = 0; i < count; i++) map->account(&with[i], true);
  for (size_t i = from; i < to; i++) map->account(&map->ranges[i], false);
  if (from + count != to) {
    memmove(map->ranges + from + count, map->ranges + to, (map->count - to) * sizeof *with);
  }
  memcpy(map->ranges + from, with, count * sizeof *with);
  map->count = map->count - (to - from) + count;
}

static struct range part_of(struct range whole, uintptr_t start, uintptr_t end) {
  double share = (double)(end - start) / (double)(whole.end - whole.start);
  uint32_t mappings = (uint32_t)(whole.mappings * share + 0.5);
  return (struct range){start, end, whole.site, mappings ? mappings : 1, whole.weight};
}

uint64_t range_map_clear(struct range_map *map, uintptr_t start, uintptr_t end) {
  size_t from = first_ending_after(map, start);
  size_t to = from;
  while (to < map->count && map->ranges[to].start < end) to++;
  if (from == to || start >= end) return 0;
  struct range first = map->ranges[from];
  struct range last = map->ranges[to - 1];
  struct range rest[2];
  size_t count = 0;
  if (first.start < start) rest[count++] = part_of(first, first.start, start);
  if (last.end > end) rest[count++] = part_of(last, end, last.end);
  if (map->count - (to - from) + count <= map->capacity) {
    replace(map, from, to, rest, count);
    return 0;
  }
  bool second_is_larger = start - first.start < last.end - end;
  replace(map, from, to, &rest[second_is_larger], 1);
  return (second_is_larger ? start - first.start : last.end - end) * first.weight;
}

static bool absorb(struct range *range, const struct range *neighbour) {
  bool touches = neighbour->end == range->start || neighbour->start == range->end;
  if (!touches || neighbour->site != range->site || neighbour->weight != range->weight)
    return false;
  if (neighbour->start < range->start) range->start = neighbour->start;
  if (neighbour->end > range->end) range->end = neighbour->end;
  range->mappings += neighbour->mappings;
  return true;
}

bool range_map_add(struct range_map *map, struct range range) {
  size_t from = first_ending_after(map, range.start);
  size_t to = from;
  if (from > 0 && absorb(&range, &map->ranges[from - 1])) from--;
  if (to < map->count && absorb(&range, &map->ranges[to])) to++;
  if (from == to && map->count == map->capacity) return false;
  replace(map, from, to, &range, 1);
  return true;
}

bool range_map_holds(const struct range_map *map, uintptr_t address) {
  size_t index = first_ending_after(map, address);
  return index < map->count && map->ranges[index].start <= address;
}
