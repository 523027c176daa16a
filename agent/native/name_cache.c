#include "agent/native/name_cache.h"

bool name_cache_get(const struct name_cache *cache, uint64_t site, struct text *name) {
  uint32_t position = id_map_get(&cache->positions, site);
  if (position) *name = text_of((const char *)cache->names.data + position - 1);
  return position != 0;
}

void name_cache_put(struct name_cache *cache, uint64_t site, const char *name) {
  uint32_t position = (uint32_t)cache->names.size + 1;
  if (!buffer_append(&cache->names, name, strlen(name) + 1) ||
      !id_map_put(&cache->positions, site, position)) {
    buffer_release(&cache->names);
    id_map_release(&cache->positions);
  }
}
