// Demangled names by the site where their function starts, since a function has many sites.
// Background thread only.
#ifndef DUNLIN_AGENT_NATIVE_NAME_CACHE_H
#define DUNLIN_AGENT_NATIVE_NAME_CACHE_H

#include "agent/base/buffer.h"
#include "agent/base/id_map.h"
#include "agent/base/text.h"

// Set both allowances and zero the rest.
struct name_cache {
  struct id_map positions;
  struct buffer names;
};

// The text holds until the next put.
bool name_cache_get(const struct name_cache *cache, uint64_t site, struct text *name);

// Forgets everything when the allowance is spent.
void name_cache_put(struct name_cache *cache, uint64_t site, const char *name);

#endif
