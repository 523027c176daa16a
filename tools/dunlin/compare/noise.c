#include "tools/dunlin/compare/noise.h"

#include <math.h>

// An exact count is one of so many samples that every difference stands out.
static const double EXACT_WEIGHT = 1e-30;

// Rates that differ by less have only been rounded differently.
static const double ROUNDING = 1e-14;

double noise_deviations(double chance, size_t tests) {
  double each = chance / fmax((double)tests, 1), low = 0, high = 16;
  for (int step = 0; step < 40; step++) {
    double middle = (low + high) / 2;
    *(erfc(middle / M_SQRT2) > each ? &low : &high) = middle;
  }
  return high;
}

static double weight_of(const struct observation *side) {
  return fmax(side->weight, EXACT_WEIGHT);
}

static double rate_of(const struct observation *side) {
  return side->amount / side->exposure;
}

static double common_rate(const struct observation sides[2]) {
  double a = weight_of(&sides[0]), b = weight_of(&sides[1]);
  return (sides[0].amount / a + sides[1].amount / b) /
         (sides[0].exposure / a + sides[1].exposure / b);
}

// Twice the logarithm of the likelihood ratio of Poisson counts.
static double deviance(const struct observation sides[2]) {
  double rate = common_rate(sides), sum = 0;
  for (int i = 0; i < 2 && rate > 0; i++) {
    double expected = rate * sides[i].exposure / weight_of(&sides[i]);
    double excess = rate_of(&sides[i]) / rate - 1;
    if (fabs(excess) < ROUNDING / 4) continue;
    // The formula cancels itself out near 0, and has a limit at -1.
    sum += expected * (fabs(excess) < 1e-5 ? excess * excess
                       : excess <= -1      ? 2
                                           : 2 * ((1 + excess) * log1p(excess) - excess));
  }
  return sum;
}

double noise_distance(const struct observation sides[2], bool is_share) {
  bool has_grown = rate_of(&sides[1]) > rate_of(&sides[0]);
  struct observation moved[2] = {sides[!has_grown], sides[has_grown]};
  moved[0].amount += moved[0].weight;
  moved[1].amount -= moved[1].weight;
  if (rate_of(&moved[1]) <= rate_of(&moved[0]) * (1 + ROUNDING)) return 0;
  double sum = deviance(moved);
  if (!is_share) return sqrt(sum);
  for (int i = 0; i < 2; i++) moved[i].amount = fmax(moved[i].exposure - moved[i].amount, 0);
  return sqrt(sum + deviance(moved));
}

double noise_spread(const struct observation sides[2], bool is_share) {
  double rate = common_rate(sides);
  double variance =
      rate * (sides[0].weight / sides[0].exposure + sides[1].weight / sides[1].exposure);
  return sqrt(is_share ? variance * fmax(1 - rate, 0) : variance);
}
