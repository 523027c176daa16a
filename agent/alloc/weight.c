#include "agent/alloc/weight.h"

#include <math.h>

// The rate varies from second to second, so the aim is a little under the ceiling.
static const double AIM = 0.8 * MOST_SAMPLES_A_SECOND;

static double next_fraction(uint64_t *random) {
  *random = *random * 6364136223846793005U + 1442695040888963407U;
  return (double)(*random >> 11) * 0x1p-53;
}

static struct site_totals weight_for_chance(uint64_t size, double chance, uint64_t *random) {
  double objects = 1 / chance;
  return (struct site_totals){
      .bytes = (uint64_t)(objects * (double)size + 0.5),
      .objects = (uint64_t)(objects + next_fraction(random)),
  };
}

struct site_totals weight_of(uint64_t size, uint64_t interval, uint64_t *random) {
  return weight_for_chance(size, -expm1(-(double)size / (double)interval), random);
}

struct site_totals weight_balanced(struct weight_balance *balance, uint64_t size, uint64_t interval,
                                   uint64_t gap, uint64_t *random) {
  enum { REMEMBERED = 64, TRUSTED = 4, LONGEST_GAP = 20, SMALL = 16 };
  bool is_biased = balance->follows_large_object;
  balance->follows_large_object = size >= interval / SMALL;
  if (!is_biased) return weight_of(size, interval, random);
  double others = 1 / expm1((double)size / (double)interval);
  double fading = 1 - 1.0 / REMEMBERED;
  balance->claimed = balance->claimed * fading + others * (double)size / (double)interval;
  balance->found = balance->found * fading + fmin((double)gap / (double)interval, LONGEST_GAP);
  others *= (balance->found + TRUSTED) / (balance->claimed + TRUSTED);
  return weight_for_chance(size, 1 / (1 + others), random);
}

struct site_totals weight_thinned(struct site_totals weight, uint64_t least, uint64_t *random) {
  if (weight.bytes >= least) return weight;
  double chance = (double)weight.bytes / (double)least;
  if (next_fraction(random) >= chance) return (struct site_totals){0};
  return (struct site_totals){least,
                              (uint64_t)((double)weight.objects / chance + next_fraction(random))};
}

uint64_t weight_distance(uint64_t interval, uint64_t *random) {
  return (uint64_t)(-log1p(-next_fraction(random)) * (double)interval) + 1;
}

uint64_t weight_interval_for(uint64_t base, uint64_t bytes, int64_t ns) {
  double wanted = (double)bytes * 1e9 / (double)(ns > 0 ? ns : 1) / AIM;
  if (wanted > LARGEST_INTERVAL) return LARGEST_INTERVAL;
  return wanted <= (double)base ? base : (uint64_t)ceil(wanted / (double)base) * base;
}
