// Borrowed text with a length. Names may hold any character, U+0000 included.
#ifndef DUNLIN_AGENT_BASE_TEXT_H
#define DUNLIN_AGENT_BASE_TEXT_H

#include <stdbool.h>
#include <string.h>

struct text {
  const char *bytes;
  size_t size;
};

static inline struct text text_of(const char *string) {
  struct text text = {string, strlen(string)};
  return text;
}

static inline bool text_equal(struct text a, struct text b) {
  return a.size == b.size && (a.size == 0 || memcmp(a.bytes, b.bytes, a.size) == 0);
}

static inline bool text_starts_with(struct text text, const char *start) {
  return text.size >= strlen(start) && memcmp(text.bytes, start, strlen(start)) == 0;
}

#endif
