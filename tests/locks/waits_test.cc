// The hand-over of waits, their sites and their tokens, without a JVM. Time is made up.
#include <gtest/gtest.h>

#include <atomic>
#include <map>
#include <random>

#include "tests/lockfree/stress.h"

extern "C" {
#include "agent/locks/tokens.h"
#include "agent/locks/waits.h"
}

namespace {

constexpr int64_t kOnlyEnded = -1;
constexpr size_t kLongestStack = 100;

struct Sum {
  uint64_t ns = 0, count = 0;
  bool operator==(const Sum &) const = default;
};

// Site N has the name "lockN", and N % kLongestStack words that are all N.
lock_site *HoldSite(uint64_t number) {
  std::string name = "lock" + std::to_string(number);
  std::vector<uint64_t> words(number % kLongestStack + 1, number);
  return lock_sites_hold({name.data(), name.size()}, words.data(), words.size());
}

uint64_t NumberOf(const lock_site *site) {
  std::string name(site->name_size, ' ');
  std::vector<uint64_t> words(site->word_count);
  lock_sites_read(site, name.data(), words.data());
  EXPECT_EQ(name, "lock" + std::to_string(words[0]));
  EXPECT_EQ(words, std::vector<uint64_t>(words[0] % kLongestStack + 1, words[0]));
  return words[0];
}

class Waits : public testing::Test {
 protected:
  void Open(size_t memory, wait_limits limits) {
    quota_.limit = 3 * memory;
    quota_.taken = 0;
    ASSERT_TRUE(tokens_open(&quota_, memory / 4));
    ASSERT_TRUE(lock_sites_open(&quota_, memory));
    ASSERT_TRUE(waits_open(&quota_, memory, 0));
    waits_set_limits(limits);
    by_site_.clear();
    by_span_.clear();
  }

  void TearDown() override {
    EXPECT_TRUE(waits_close());
    waits_release();
    tokens_release();
    lock_sites_release();
  }

  uint64_t Begin(uint64_t site, int64_t time, uint64_t span = 0, uint32_t skipped = 0) {
    wait_start start = {HoldSite(site), span, time, 1, skipped, 7};
    return waits_begin(&start, &last_);
  }

  // What has no site is under 0.
  static wait_totals Collect(int64_t now, int64_t begun_by) {
    wait_totals totals = waits_collect(now, begun_by, [](const wait_report *report) {
      for (Sum *sum : {&by_site_[report->site != nullptr ? NumberOf(report->site) : 0],
                       &by_span_[report->span]}) {
        sum->ns += report->ns;
        sum->count += report->count;
      }
    });
    by_site_[0].ns += totals.unplaced_ns;
    by_site_[0].count += totals.unplaced_count;
    lock_sites_sweep();
    return totals;
  }

  static inline std::map<uint64_t, Sum> by_site_, by_span_;
  quota quota_ = {};
  uint32_t last_ = 0;
};

TEST_F(Waits, AThreadDropsOrMergesItsOwnAndKeepsTheSpansOfLongOnes) {
  Open(1 << 20, {.threshold = 10, .shortest_with_span = 100});
  waits_end(Begin(1, 100, 5), 110);  // with its cost taken off, too short
  uint32_t first = last_;
  waits_end(Begin(2, 200, 5), 211);
  waits_end(Begin(2, 300, 6), 320);
  waits_end(Begin(2, 400, 7), 600);
  EXPECT_EQ(last_, first);
  waits_end(Begin(2, 700, 8), 730);
  EXPECT_NE(last_, first);
  EXPECT_EQ(Collect(1000, kOnlyEnded).cost_ns, 5);
  EXPECT_EQ(by_site_, (std::map<uint64_t, Sum>{{0, {}}, {2, {261, 4}}}));
  EXPECT_EQ(by_span_, (std::map<uint64_t, Sum>{{0, {61, 3}}, {7, {200, 1}}}));
  EXPECT_FALSE(waits_is_pending(last_));
}

TEST_F(Waits, ALastingOneComesInPartsAndCountsOnce) {
  Open(1 << 20, {.threshold = 10, .shortest_with_span = 10});
  uint64_t token = Begin(1, 100);
  EXPECT_EQ(Collect(150, 50).open, 1);
  EXPECT_EQ(by_site_[1], Sum{});
  Collect(200, 100);
  Collect(300, 200);
  EXPECT_EQ(by_site_[1], (Sum{200, 1}));
  waits_end(token, 305);
  waits_end(token, 900);
  Collect(1000, 900);
  EXPECT_EQ(by_site_[1], (Sum{205, 1}));

  waits_abandon(Begin(2, 1000));
  wait_totals totals = Collect(2000, 2000);
  EXPECT_EQ(totals.abandoned, 1);
  EXPECT_EQ(totals.open, 0);
  EXPECT_EQ(by_site_[2], Sum{});
}

TEST_F(Waits, AShortOneStandsForTheSkippedAndALongOneForItself) {
  constexpr int64_t kLong = LONGEST_WEIGHTED_NS;
  Open(1 << 20, {});
  waits_end(Begin(1, 100, 0, 9), 130);
  waits_end(waits_begin_skipped(200), 230);
  waits_end(Begin(2, 300, 0, 9), 300 + kLong);
  waits_end(waits_begin_skipped(400), 401 + kLong);
  EXPECT_EQ(Collect(2 * kLong, kOnlyEnded).begun, 20);
  EXPECT_EQ(by_site_,
            (std::map<uint64_t, Sum>{{0, {kLong + 1, 1}}, {1, {300, 10}}, {2, {kLong, 1}}}));
}

TEST_F(Waits, ATokenFromBeforeEndsNothing) {
  Open(1 << 20, {});
  uint64_t placed = Begin(1, 100), unplaced = waits_begin_unplaced(100);
  EXPECT_EQ(tokens_put(9, placed), 0);
  TearDown();
  waits_end(placed, 150);
  EXPECT_FALSE(waits_enter());
  ASSERT_TRUE(lock_sites_open(&quota_, 1 << 16));
  ASSERT_TRUE(waits_open(&quota_, 1 << 16, 200));
  EXPECT_EQ(tokens_take(9), 0);
  Begin(2, 300);
  waits_end(placed, 400);
  waits_end(unplaced, 400);
  EXPECT_EQ(Collect(500, kOnlyEnded).open, 1);
  EXPECT_EQ(by_site_, (std::map<uint64_t, Sum>{{0, {}}}));
}

// Each thread stands for a carrier with many waiters, and there is too little room for them.
TEST_F(Waits, EachIsCountedOnceWhileTheCollectorRaces) {
  constexpr size_t kThreads = 4, kWaiters = 48, kSites = 60;
  constexpr int64_t kThreshold = 50;
  Open(1 << 13, {.threshold = kThreshold, .shortest_with_span = 90});
  std::vector<std::map<uint64_t, Sum>> expected(kThreads);
  std::atomic<int64_t> clock = 1;
  auto work = [&](size_t thread) {
    struct Waiter {
      uint64_t site = 0, left_over = 0;
      int64_t start = 0;
    } waiters[kWaiters];
    std::mt19937 random(thread);
    uint32_t last = 0;
    for (size_t step = 0, steps = 12'000; step < steps + kWaiters; step++) {
      bool is_alone = step / 1000 % 2 == 1;
      size_t index = step >= steps ? step - steps : is_alone ? 0 : random() % kWaiters;
      Waiter &waiter = waiters[index];
      uint64_t key = 1 + thread * kWaiters + index;
      if (waiter.site != 0) {
        auto length = static_cast<int64_t>(random() % 100);
        waits_end(waiter.left_over != 0 ? waiter.left_over : tokens_take(key),
                  waiter.start + length);
        if (length >= kThreshold) {
          expected[thread][waiter.site].ns += length;
          expected[thread][waiter.site].count++;
        }
        waiter.site = 0;
      }
      if (step >= steps) continue;
      ASSERT_TRUE(waits_enter());
      waiter.site = 1 + random() % (is_alone ? 2 : kSites);
      waiter.start = clock.fetch_add(1, std::memory_order_relaxed);
      lock_site *site = lock_sites_recall(waiter.site);
      if (site == nullptr && (site = HoldSite(waiter.site)) != nullptr)
        lock_sites_remember(waiter.site, site);
      ASSERT_TRUE(site == nullptr || NumberOf(site) == waiter.site);
      wait_start start = {site, key, waiter.start, 0, 0, static_cast<uint32_t>(thread)};
      waiter.left_over = tokens_put(key, waits_begin(&start, &last));
      waits_leave();
    }
  };
  RunStress({.threads = kThreads, .work = work, .handler = {}, .collect = [] {
               Collect(0, kOnlyEnded);
             }});
  EXPECT_EQ(Collect(0, kOnlyEnded).open, 0);

  std::map<uint64_t, Sum> all;
  Sum total, found;
  for (const auto &of_thread : expected) {
    for (const auto &[site, sum] : of_thread) {
      all[site].ns += sum.ns;
      total = {total.ns + sum.ns, total.count + sum.count};
    }
  }
  for (const auto &[site, sum] : by_site_) {
    EXPECT_LE(sum.ns, site != 0 ? all[site].ns : total.ns) << site;
    found = {found.ns + sum.ns, found.count + sum.count};
  }
  EXPECT_EQ(found, total);
  EXPECT_GT(by_site_[0].count, 0);
  EXPECT_LT(by_site_[0].count, total.count);
  EXPECT_FALSE(lock_sites_are_crowded());
}

}  // namespace
