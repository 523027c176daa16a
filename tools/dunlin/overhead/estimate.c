#include "tools/dunlin/overhead/estimate.h"

#include <math.h>

// The 97.5th percentile of Student's t. Past the table, the series is right to two decimals.
static double student(size_t freedom) {
  static const double first[] = {12.706, 4.303, 3.182, 2.776};
  if (freedom <= sizeof first / sizeof *first) return first[freedom - 1];
  double inverse = 1 / (double)freedom;
  return 1.960 + inverse * (2.372 + inverse * (2.823 + inverse * 2.556));
}

struct estimate estimate_from_variance(const double level[SIDES], double variance, size_t count) {
  double change = log(level[ON] / level[OFF]), margin = student(count - 1) * sqrt(variance);
  return (struct estimate){isfinite(change) && isfinite(exp(margin)),
                           {level[OFF], level[ON]},
                           100 * expm1(change),
                           100 * expm1(change - margin),
                           100 * expm1(change + margin)};
}

struct estimate estimate_change(const struct pair *pairs, size_t count) {
  if (count < 2) return (struct estimate){0};
  struct pair sum = {0};
  for (const struct pair *pair = pairs; pair < pairs + count; pair++) {
    for (enum side side = OFF; side < SIDES; side++) {
      sum.amount[side] += pair->amount[side];
      sum.base[side] += pair->base[side];
    }
  }
  // Each pair pulls the logarithm of the ratio by its shares of the four sums.
  double squares = 0;
  for (const struct pair *pair = pairs; pair < pairs + count; pair++) {
    double pull = pair->amount[ON] / sum.amount[ON] - pair->base[ON] / sum.base[ON] -
                  pair->amount[OFF] / sum.amount[OFF] + pair->base[OFF] / sum.base[OFF];
    squares += pull * pull;
  }
  double level[SIDES] = {sum.amount[OFF] / sum.base[OFF], sum.amount[ON] / sum.base[ON]};
  return estimate_from_variance(level, squares * (double)count / (double)(count - 1), count);
}
