// Durations, sizes, counts and shares as people type them: `0.5 s`, `1h30m`, `512KB`, `1%`.
// Pure functions that do not depend on the locale.
#ifndef DUNLIN_AGENT_OPTIONS_UNITS_H
#define DUNLIN_AGENT_OPTIONS_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/base/text.h"

enum quantity {
  QUANTITY_DURATION,  // in nanoseconds; the unit is required
  QUANTITY_SIZE,      // in bytes; k, m, g and t are powers of 1,024 however they are spelled
  QUANTITY_COUNT,
  QUANTITY_SHARE,  // in millionths; typed as a percentage, with or without its sign
};

enum quantity_status {
  QUANTITY_OK,
  QUANTITY_NO_NUMBER,
  QUANTITY_NO_UNIT,   // `value` is the number, rounded
  QUANTITY_BAD_UNIT,  // `value` is what the nearest unit would give
};

enum { QUANTITY_MAX_TEXT = 24 };

// Rounds to the nearest whole value, and stops at UINT64_MAX.
enum quantity_status quantity_parse(enum quantity quantity, struct text typed, uint64_t *value);

// Writes `value` exactly, in the largest unit that divides it. Returns `text`.
const char *quantity_format(enum quantity quantity, uint64_t value, char text[QUANTITY_MAX_TEXT]);

#endif
