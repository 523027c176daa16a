// Readers of one typed value. Each either gives the value or says why not and what is nearest.
// For any thread, but not for a signal handler.
#ifndef DUNLIN_AGENT_OPTIONS_VALUES_H
#define DUNLIN_AGENT_OPTIONS_VALUES_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/options/units.h"

struct refusal {
  char reason[160];
  char suggestion[32];  // a valid value; empty when none is near
};

// Fills `refusal` and returns false.
__attribute__((format(printf, 3, 4))) bool refuse(struct refusal *refusal, const char *suggestion,
                                                  const char *reason, ...);

struct quantity_range {
  enum quantity quantity;
  uint64_t least;
  uint64_t most;
  uint64_t likely_unit;  // suggested for a bare number that is refused
};

bool value_in_range(const char *typed, const struct quantity_range *range, uint64_t *value,
                    struct refusal *refusal);

// `choices` reads `auto|perf|timer`, and `index` counts from 0.
bool value_among(const char *typed, const char *choices, int *index, struct refusal *refusal);

// A signal that the JVM leaves free, by name or number.
bool value_signal(const char *typed, int *number, struct refusal *refusal);

#endif
