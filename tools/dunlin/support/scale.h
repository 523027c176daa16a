// Proportions of 64-bit amounts, without overflow on the way.
#ifndef DUNLIN_TOOLS_DUNLIN_SUPPORT_SCALE_H
#define DUNLIN_TOOLS_DUNLIN_SUPPORT_SCALE_H

#include <stdint.h>

// `amount` times `part` over `whole`, rounded down; 0 when `whole` is.
static inline uint64_t scale(uint64_t amount, uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : (uint64_t)((unsigned __int128)amount * part / whole);
}

#endif
