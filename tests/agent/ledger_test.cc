#include <gtest/gtest.h>

#include <random>
#include <thread>

extern "C" {
#include "agent/cpu/ledger.h"
}

namespace {

constexpr int64_t kInterval = 10'000'000;

// Claims at random moments of a thread's life, and gives all that is recorded for it.
int64_t recorded_for(int64_t life, uint64_t number, std::mt19937_64 &random) {
  thread_cpu cpu = {};
  ledger_open(&cpu, kInterval, number);
  int64_t total = 0;
  for (int64_t clock = 0; clock < life; clock += static_cast<int64_t>(random() % (3 * kInterval))) {
    total += ledger_record(&cpu, ledger_claim(&cpu, clock, kInterval), kInterval);
  }
  total += ledger_record(&cpu, ledger_claim(&cpu, life, kInterval), kInterval);
  return total + ledger_remainder(&cpu, life, kInterval);
}

TEST(Ledger, ALongThreadMatchesItsClockExactly) {
  std::mt19937_64 random(1);
  for (uint64_t number = 0; number < 1000; number++) {
    int64_t life = 10 * kInterval + static_cast<int64_t>(random() % (100 * kInterval));
    ASSERT_EQ(recorded_for(life, number, random), life);
  }
}

TEST(Ledger, ShortThreadsAreRightOnAverage) {
  std::mt19937_64 random(2);
  for (int64_t life : {kInterval / 50, kInterval / 5, kInterval * 3 / 2, kInterval * 7}) {
    int64_t total = 0;
    for (uint64_t number = 0; number < 10'000; number++)
      total += recorded_for(life, number, random);
    EXPECT_NEAR(total / 10'000.0, life, life * 0.01);
  }
}

TEST(Ledger, RacingClaimsNeverShareAPoint) {
  constexpr int64_t kPoints = 200'000;
  thread_cpu cpu = {};
  std::atomic<int64_t> claimed = 0;
  auto claim_all = [&] {
    for (int64_t point = 1; point <= kPoints; point++) {
      claimed += ledger_claim(&cpu, point * kInterval, kInterval);
    }
  };
  std::thread other(claim_all);
  claim_all();
  other.join();
  EXPECT_EQ(claimed + ledger_claim(&cpu, kPoints * kInterval, kInterval), kPoints * kInterval);
}

}  // namespace
