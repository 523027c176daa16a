// By how much one quantity exceeds another, with a 95% interval, from pairs of measurements. Which
// of a pair came first was left to chance, so the pairs err independently however the machine
// drifts. Pure functions.
#ifndef DUNLIN_TOOLS_DUNLIN_OVERHEAD_ESTIMATE_H
#define DUNLIN_TOOLS_DUNLIN_OVERHEAD_ESTIMATE_H

#include <stdbool.h>
#include <stddef.h>

enum side { OFF, ON, SIDES };

// So much of an amount for so much of a base, such as seconds for calls.
struct pair {
  double amount[SIDES];
  double base[SIDES];
};

struct estimate {
  bool is_known;
  double level[SIDES];  // all of the amount over all of the base
  double percent, low, high;
};

// Unknown with fewer than two pairs, or when a sum is 0.
struct estimate estimate_change(const struct pair *pairs, size_t count);

// From the variance of the logarithm of the levels' ratio, as `count` measurements give it.
struct estimate estimate_from_variance(const double level[SIDES], double variance, size_t count);

static inline bool estimate_is_noise(const struct estimate *estimate) {
  return estimate->low <= 0 && estimate->high >= 0;
}

#endif
