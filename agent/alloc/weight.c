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

// In proportion to the chance that the next sample lies beyond `distance`, over all the places in
// the previous object that its sample may have had. Both are in intervals. What was left of that
// object is taken off only from a draw that is larger.
static double chance_beyond(double distance, double previous) {
  enum { PLACES = 16 };
  double sum = 0, plain = exp(-distance);
  for (int i = 0; i < PLACES; i++) {
    double place = -log1p(expm1(-previous) * (i + 0.5) / PLACES);
    double draw_is_larger = exp(place - previous);
    sum += draw_is_larger * plain + fmax(0, plain - draw_is_larger);
  }
  return sum;
}

struct site_totals weight_in_jdk11(uint64_t size, uint64_t interval, uint64_t previous_size,
                                   uint64_t gap, uint64_t *random) {
  enum { SMALL = 64, LARGE = 30 };
  double unit = (double)interval, previous = (double)previous_size / unit;
  double start = (double)gap / unit, end = (double)(gap + size) / unit;
  if (gap >= previous_size || previous * SMALL < 1 || previous > LARGE) {
    return weight_of(size, interval, random);
  }
  return weight_for_chance(size, 1 - chance_beyond(end, previous) / chance_beyond(start, previous),
                           random);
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
