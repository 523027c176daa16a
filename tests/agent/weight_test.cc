#include <gtest/gtest.h>

#include <random>

extern "C" {
#include "agent/alloc/weight.h"
}

namespace {

constexpr uint64_t kInterval = 512 << 10;

TEST(Weight, IsUnbiasedForEverySize) {
  std::mt19937_64 chance(1);
  std::exponential_distribution<double> distance(1.0 / kInterval);
  for (uint64_t size : {64, 1 << 10, 512 << 10, 4 << 20}) {
    uint64_t random = 1;
    double allocated = 0;
    site_totals estimate = {};
    for (int sample = 0; sample < 200'000; sample++) {
      allocated += std::ceil(distance(chance) / static_cast<double>(size));
      site_totals weight = weight_of(size, kInterval, &random);
      estimate.bytes += weight.bytes;
      estimate.objects += weight.objects;
    }
    EXPECT_NEAR(estimate.objects / allocated, 1, 0.01) << size;
    EXPECT_NEAR(estimate.bytes / (allocated * size), 1, 0.01) << size;
  }
}

TEST(Weight, TheIntervalStretchesOnlyToKeepTheCeiling) {
  constexpr int64_t kSecond = 1'000'000'000;
  EXPECT_EQ(weight_interval_for(kInterval, 0, kSecond), kInterval);
  EXPECT_EQ(weight_interval_for(kInterval, 100 * kInterval, kSecond), kInterval);
  for (uint64_t rate = 200 << 20; rate < uint64_t{100} << 30; rate += rate / 3) {
    uint64_t samples = rate / weight_interval_for(kInterval, rate / 4, kSecond / 4);
    EXPECT_LE(samples, MOST_SAMPLES_A_SECOND);
    EXPECT_GE(samples, MOST_SAMPLES_A_SECOND / 3);
  }
}

TEST(Weight, ASamplerThatFiresTooOftenIsBalancedOut) {
  std::mt19937_64 chance(1);
  std::exponential_distribution<double> distance(1.3 / kInterval);
  constexpr uint64_t kSize = kInterval / 2;
  weight_balance balance = {};
  uint64_t random = 1;
  double allocated = 0, estimate = 0;
  for (int sample = 0; sample < 100'000; sample++) {
    uint64_t gap = static_cast<uint64_t>(distance(chance)) / kSize * kSize;
    allocated += gap + kSize;
    estimate += weight_balanced(&balance, kSize, kInterval, gap, &random).bytes;
  }
  EXPECT_NEAR(estimate / allocated, 1, 0.03);
}

TEST(Weight, ThinningKeepsSumsUnbiased) {
  uint64_t random = 1;
  double bytes = 0, objects = 0;
  for (int i = 0; i < 400000; i++) {
    site_totals weight = weight_thinned(weight_thinned({1000, 3}, 2500, &random), 8000, &random);
    bytes += static_cast<double>(weight.bytes);
    objects += static_cast<double>(weight.objects);
  }
  EXPECT_NEAR(bytes / 400000, 1000, 20);
  EXPECT_NEAR(objects / 400000, 3, 0.06);
}

}  // namespace
