// Words as people type them, in any case and with slips. Only ASCII has case here, whatever the
// locale. Pure functions.
#ifndef DUNLIN_AGENT_OPTIONS_WORDS_H
#define DUNLIN_AGENT_OPTIONS_WORDS_H

#include <stdbool.h>
#include <stddef.h>

#include "agent/base/text.h"

static inline bool is_blank(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

struct text word_trim(struct text typed);

// Whether `typed` is `word`, apart from case.
bool word_is(struct text typed, const char *word);

// Removes `prefix`, in any case, from the front of `typed` if it is there.
bool word_take(struct text *typed, const char *prefix);

// Finds the candidate that is fewest slips away. Set `typed`, zero the rest, and offer each one.
struct nearest {
  struct text typed;
  const char *word;
  size_t distance;
};

// Returns whether `candidate` is the best so far. The first of equals wins.
bool nearest_offer(struct nearest *nearest, const char *candidate);

#endif
