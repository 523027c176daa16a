#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <random>

extern "C" {
#include "tools/dunlin/overhead/pilot.h"
#include "tools/dunlin/overhead/tail.h"
}

namespace {

TEST(Estimate, IsStudentsIntervalForPlainPairs) {
  const pair pairs[] = {{{100, 103}, {1, 1}}, {{100, 101}, {1, 1}}, {{100, 102}, {1, 1}}};
  estimate found = estimate_change(pairs, 3);
  ASSERT_TRUE(found.is_known);
  EXPECT_DOUBLE_EQ(found.level[OFF], 100);
  EXPECT_DOUBLE_EQ(found.level[ON], 102);
  EXPECT_NEAR(found.percent, 2, 1e-9);
  double factor = std::exp(4.303 / std::sqrt(3) / 102);
  EXPECT_NEAR(found.low, 102 / factor - 100, 1e-9);
  EXPECT_NEAR(found.high, 102 * factor - 100, 1e-9);
  EXPECT_TRUE(estimate_is_noise(&found));
}

TEST(Estimate, IsUnknownFromOnePairOrWithoutCalls) {
  const pair pairs[] = {{{5, 5}, {1, 0}}, {{5, 5}, {2, 0}}, {{5, 5}, {2, 2}}};
  EXPECT_FALSE(estimate_change(pairs + 2, 1).is_known);
  EXPECT_FALSE(estimate_change(pairs, 2).is_known);
}

// A machine whose speed wanders and warms up, with a pause now and then.
std::vector<pair> Simulate(std::mt19937 &random, size_t count, double cost) {
  std::normal_distribution<> normal;
  std::vector<pair> pairs(count);
  double drift = 0, warmth = 0.5;
  for (pair &each : pairs) {
    unsigned first = random() % 2;
    for (unsigned side : {first, 1 - first}) {
      drift = 0.98 * drift + 0.02 * normal(random);
      warmth += (1 - warmth) / 50;
      each.amount[side] = 50 + std::abs(normal(random));
      double working = each.amount[side] - (random() % 10 == 0 ? 5 : 0);
      double speed = 4 * warmth * std::exp(drift + 0.01 * normal(random));
      each.base[side] = std::round(working * speed / (side == ON ? 1 + cost : 1));
    }
  }
  return pairs;
}

TEST(Estimate, HoldsTheTruthNineteenTimesInTwentyWhileTheMachineDrifts) {
  std::mt19937 random(1);
  for (size_t count : {6, 30, 500}) {
    for (double cost : {0.0, 0.02}) {
      int held = 0, found = 0;
      for (int trial = 0; trial < 1000; trial++) {
        estimate change = estimate_change(Simulate(random, count, cost).data(), count);
        held += change.low <= 100 * cost && change.high >= 100 * cost;
        found += change.low > 0;
      }
      EXPECT_NEAR(held, 950, 25) << count << " " << cost;
      EXPECT_TRUE(count < 500 || cost == 0 || found == 1000) << found;
    }
  }
}

TEST(Pilot, ChoosesShortWindowsForDriftAndLongOnesForBursts) {
  std::mt19937 random(4);
  std::normal_distribution<> normal;
  pilot drifting = {}, bursting = {};
  double speed = 10000;
  for (int step = 0; step < 1000; step++) {
    pilot_add(&drifting, 10'000'000, std::llround(speed += 50 * normal(random)));
    pilot_add(&bursting, 10'000'000, step % 5 == 0 ? 1000 : 0);
  }
  EXPECT_EQ(pilot_best_steps(&drifting), 1);
  EXPECT_GE(pilot_best_steps(&bursting), 16);
  pilot empty = {};
  EXPECT_EQ(pilot_best_steps(&empty), 1);
}

estimate SimulateTail(std::mt19937 &random, int pairs, double stretch) {
  auto sums = std::make_unique<tail>();
  std::exponential_distribution<> lengths(1e-6);
  for (int i = 0; i < pairs; i++) {
    uint64_t counts[SIDES][LOG_BUCKETS] = {};
    for (int call = 0; call < 200; call++) {
      counts[OFF][log_bucket_of(std::llround(lengths(random)))]++;
      counts[ON][log_bucket_of(std::llround(stretch * lengths(random)))]++;
    }
    const uint64_t *const sides[] = {counts[OFF], counts[ON]};
    tail_add_pair(sums.get(), sides);
  }
  return tail_change(sums.get());
}

TEST(Tail, FindsAKnownPercentileAndItsChange) {
  std::mt19937 random(2);
  estimate change = SimulateTail(random, 2000, 1.1);
  EXPECT_NEAR(change.level[OFF], 1e6 * std::log(100), 0.015e6 * std::log(100));
  EXPECT_NEAR(change.percent, 10, 2);
  EXPECT_GT(change.low, 0);
  EXPECT_FALSE(SimulateTail(random, 4, 1.1).is_known);
}

TEST(Tail, RaisesAboutOneFalseAlarmInTwenty) {
  std::mt19937 random(3);
  int quiet = 0;
  for (int trial = 0; trial < 100; trial++) {
    estimate change = SimulateTail(random, 60, 1);
    quiet += change.is_known && estimate_is_noise(&change);
  }
  EXPECT_GE(quiet, 88);
}

}  // namespace
