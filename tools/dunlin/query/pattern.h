// Globs in which `*` matches anything and every other character is itself, so `byte[]` is plain
// text.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_PATTERN_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_PATTERN_H

#include "agent/base/text.h"

bool pattern_matches(const char *pattern, struct text text);

// Borrowed strings. Start from zero, and free `items`.
struct patterns {
  const char **items;
  size_t count;
  size_t capacity;
};

void patterns_add(struct patterns *patterns, const char *pattern);
bool patterns_match_any(const struct patterns *patterns, struct text text);

#endif
