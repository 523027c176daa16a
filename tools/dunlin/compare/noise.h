// Whether two sampled amounts differ by more than chance would make them. Pure functions.
//
// An amount counts as amount / weight independent samples. Given how many both sides have together,
// their split is binomial if nothing changed, and the test is that split's likelihood ratio. With
// one sample moved towards the smaller side, the normal tail of its root bounds the binomial tail
// (Zubkov and Serov), so it also holds for a handful of samples and for sides of unequal length.
#ifndef DUNLIN_TOOLS_DUNLIN_COMPARE_NOISE_H
#define DUNLIN_TOOLS_DUNLIN_COMPARE_NOISE_H

#include <stdbool.h>
#include <stddef.h>

// The chance that a comparison of like with like calls any of its differences real.
#define FALSE_ALARM_CHANCE 0.001

struct observation {
  double amount;
  double weight;    // of one sample: the variance over the amount. 0 for an exact count
  double exposure;  // the seconds, requests or total that it is divided by
};

// The standard deviations that each of so many two-sided tests must reach, for all of them together
// to err with at most this chance.
double noise_deviations(double chance, size_t tests);

// By how many standard deviations the two rates differ. `is_share` says that each amount is a part
// of its exposure, which leaves less to chance.
double noise_distance(const struct observation sides[2], bool is_share);

// One standard deviation of the difference of the rates, if nothing changed.
double noise_spread(const struct observation sides[2], bool is_share);

#endif
