#include <gtest/gtest.h>

#include <random>

extern "C" {
#include "agent/cpu/ledger.h"
}

namespace {

constexpr int64_t kInterval = 10'000'000;

struct Totals {
  double sampled = 0;
  double marked = 0;
};

// A thread whose trigger runs `speed` times as fast as its clock, and delivers `share` of its
// firings.
Totals live(int64_t life, uint64_t number, double share = 1, double speed = 1) {
  std::mt19937_64 random(number);
  cpu_ledger ledger;
  ledger_open(&ledger, kInterval, number, 0);
  Totals totals;
  auto period = static_cast<int64_t>(static_cast<double>(ledger_period(kInterval)) / speed);
  for (int64_t clock = ledger_time_to_firing(&ledger, 0); clock <= life; clock += period) {
    if (std::bernoulli_distribution(share)(random))
      totals.sampled += ledger_sample(&ledger, 1, clock).ns;
  }
  totals.marked = ledger_missed(&ledger, life).ns;
  totals.sampled += ledger_close(&ledger, life);
  return totals;
}

TEST(Ledger, AThreadOfAnIntervalOrMoreMatchesItsClockExactly) {
  std::mt19937_64 random(1);
  for (uint64_t number = 0; number < 1000; number++) {
    int64_t life = kInterval + static_cast<int64_t>(random() % (100 * kInterval));
    Totals totals = live(life, number);
    ASSERT_EQ(totals.sampled, life);
    ASSERT_EQ(totals.marked, 0);
  }
}

TEST(Ledger, ShortThreadsAreRightOnAverage) {
  for (int64_t life : {kInterval / 50, kInterval / 5, kInterval * 3 / 2, kInterval * 7}) {
    double sampled = 0;
    for (uint64_t number = 0; number < 10'000; number++) sampled += live(life, number).sampled;
    EXPECT_NEAR(sampled / 10'000, life, life * 0.02);
  }
}

TEST(Ledger, FiringsThatNeverCameAreMarked) {
  Totals totals = live(10'000 * kInterval, 1, 0.3);
  EXPECT_NEAR(totals.sampled, 3'000 * kInterval, 150 * kInterval);
  EXPECT_NEAR(totals.sampled + totals.marked, 10'000 * kInterval, kInterval);
}

TEST(Ledger, AFastTriggerCannotOutrunTheClock) {
  Totals totals = live(1000 * kInterval, 1, 1, 1.5);
  EXPECT_NEAR(totals.sampled, 1000 * kInterval, kInterval);
}

TEST(Ledger, ANewTriggerKeepsTheOldOnesRhythm) {
  cpu_ledger ledger;
  ledger_open(&ledger, kInterval, 7, 0);
  int64_t fifth = ledger_time_to_firing(&ledger, 0) + 4 * ledger_period(kInterval);
  EXPECT_EQ(ledger_time_to_firing(&ledger, fifth - 1234), 1234);
}

}  // namespace
