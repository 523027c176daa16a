#include "tools/dunlin/query/pattern.h"

#include "tools/dunlin/support/memory.h"

// The first and last pieces are tied to the ends. Each between them takes its earliest place.
bool pattern_matches(const char *pattern, struct text text) {
  const char *at = text.size > 0 ? text.bytes : "";
  const char *end = at + text.size;
  size_t size = strcspn(pattern, "*");
  if (size > text.size || memcmp(at, pattern, size) != 0) return false;
  if (pattern[size] == '\0') return size == text.size;
  for (;;) {
    at += size;
    pattern += size + 1;
    size = strcspn(pattern, "*");
    size_t left = (size_t)(end - at);
    if (pattern[size] == '\0') return size <= left && memcmp(end - size, pattern, size) == 0;
    at = memmem(at, left, pattern, size);
    if (at == NULL) return false;
  }
}

void patterns_add(struct patterns *patterns, const char *pattern) {
  patterns->items =
      reserve(patterns->items, &patterns->capacity, patterns->count + 1, sizeof *patterns->items);
  patterns->items[patterns->count++] = pattern;
}

bool patterns_match_any(const struct patterns *patterns, struct text text) {
  for (size_t i = 0; i < patterns->count; i++) {
    if (pattern_matches(patterns->items[i], text)) return true;
  }
  return false;
}
