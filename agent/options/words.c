#include "agent/options/words.h"

// Longer words are compared by their beginnings.
enum { MAX_COMPARED = 32 };

static int fold(char c) {
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

struct text word_trim(struct text typed) {
  while (typed.size > 0 && is_blank(typed.bytes[0])) {
    typed.bytes++;
    typed.size--;
  }
  while (typed.size > 0 && is_blank(typed.bytes[typed.size - 1])) typed.size--;
  return typed;
}

static size_t common_prefix(struct text a, struct text b) {
  size_t size = 0;
  while (size < a.size && size < b.size && fold(a.bytes[size]) == fold(b.bytes[size])) size++;
  return size;
}

bool word_take(struct text *typed, const char *prefix) {
  struct text wanted = text_of(prefix);
  if (common_prefix(*typed, wanted) < wanted.size) return false;
  typed->bytes += wanted.size;
  typed->size -= wanted.size;
  return true;
}

bool word_is(struct text typed, const char *word) {
  return word_take(&typed, word) && typed.size == 0;
}

// Counts insertions, deletions, replacements and swaps of neighbours.
static size_t count_slips(struct text a, struct text b) {
  size_t rows = smaller(a.size, MAX_COMPARED);
  size_t columns = smaller(b.size, MAX_COMPARED);
  unsigned char slips[MAX_COMPARED + 1][MAX_COMPARED + 1] = {{0}};
  for (size_t i = 0; i <= rows; i++) slips[i][0] = (unsigned char)i;
  for (size_t j = 0; j <= columns; j++) slips[0][j] = (unsigned char)j;
  for (size_t i = 1; i <= rows; i++) {
    for (size_t j = 1; j <= columns; j++) {
      size_t best = slips[i - 1][j - 1] + (fold(a.bytes[i - 1]) != fold(b.bytes[j - 1]));
      best = smaller(best, smaller(slips[i - 1][j], slips[i][j - 1]) + 1);
      bool swapped = i > 1 && j > 1 && fold(a.bytes[i - 1]) == fold(b.bytes[j - 2]) &&
                     fold(a.bytes[i - 2]) == fold(b.bytes[j - 1]);
      if (swapped) best = smaller(best, slips[i - 2][j - 2] + 1);
      slips[i][j] = (unsigned char)best;
    }
  }
  return slips[rows][columns];
}

// An abbreviation or a longer form (`mem`, `allocations`) is worse than one slip, better than two.
static size_t distance(struct text typed, struct text word) {
  size_t shared = common_prefix(typed, word);
  bool same_stem = shared >= 3 && shared == smaller(typed.size, word.size);
  size_t half_slips = 2 * count_slips(typed, word);
  return same_stem ? smaller(half_slips, 3) : half_slips;
}

bool nearest_offer(struct nearest *nearest, const char *candidate) {
  size_t found = distance(nearest->typed, text_of(candidate));
  if (nearest->word != NULL && found >= nearest->distance) return false;
  nearest->word = candidate;
  nearest->distance = found;
  return true;
}
