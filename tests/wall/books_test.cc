// The parts of wall sampling that need no JVM.
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <numeric>
#include <random>
#include <thread>
#include <utility>
#include <vector>

extern "C" {
#include "agent/wall/roster.h"
#include "agent/wall/timesheet.h"
}

namespace {

constexpr int64_t kMillisecond = 1'000'000;
constexpr int64_t kPeriod = 10 * kMillisecond;
constexpr int64_t kSlowAge = 15 * kMillisecond;

struct Phase {
  int64_t ns;
  bool is_span;
};

// A slow span, a little work after it, a quick span, and a rest.
constexpr std::array<Phase, 4> kCycle = {{{53 * kMillisecond, true},
                                          {7 * kMillisecond, false},
                                          {13 * kMillisecond, true},
                                          {41 * kMillisecond, false}}};
constexpr int64_t kCycleNs = 114 * kMillisecond;
constexpr size_t kUnsampled = kCycle.size();

struct Outcome {
  std::array<int64_t, kCycle.size() + 1> ns{};
  std::array<int64_t, kCycle.size()> samples{};
};

// Samples a thread that goes through the cycle from `start` to `end`. Some ticks are very late.
void Follow(int64_t start, int64_t end, uint32_t stride, std::mt19937_64 &random,
            Outcome &outcome) {
  timesheet sheet{};
  sheet.ticked_at = start;
  size_t sampled = kUnsampled;
  auto draw = [&](int64_t bound) { return static_cast<int64_t>(random() % bound); };
  for (int64_t now = start + draw(kPeriod); now < end;) {
    size_t phase = 0;
    int64_t began = now - (now - start) % kCycleNs;
    while (began + kCycle[phase].ns <= now) began += kCycle[phase++].ns;
    int64_t span_start = kCycle[phase].is_span ? began : 0;
    timesheet_tick(&sheet, now, span_start);
    outcome.ns[sampled] += std::exchange(sheet.earned_ns, 0);
    bool is_slow = span_start != 0 && now - span_start >= kSlowAge;
    if (is_slow || timesheet_is_due(&sheet, kPeriod, stride)) {
      timesheet_sample(&sheet, is_slow ? TICK_FOR_ITSELF : TICK_FOR_OWED);
      outcome.samples[sampled = phase]++;
    }
    now += kPeriod * 7 / 8 + draw(kPeriod / 4) + (draw(500) == 0 ? draw(20 * kPeriod) : 0);
  }
  outcome.ns[kUnsampled] += timesheet_close(&sheet, end);
  outcome.ns[sampled] += sheet.earned_ns;
}

int64_t Sum(const Outcome &outcome) {
  return std::accumulate(outcome.ns.begin(), outcome.ns.end(), int64_t{0});
}

TEST(Timesheet, GivesASlowSpanNoOwedTimeWhenItBeganBetweenATickAndItsStack) {
  constexpr int64_t kTick = 25 * kPeriod;
  for (int64_t span_start : {kTick + kMillisecond, kTick + 3 * kMillisecond}) {
    timesheet sheet{};
    for (int64_t now = kPeriod; now <= kTick; now += kPeriod) timesheet_tick(&sheet, now, 0);
    timesheet_sample(&sheet, TICK_FOR_OWED);
    sheet.seen_by = kTick + 2 * kMillisecond;
    timesheet_tick(&sheet, kTick + kPeriod, span_start);
    bool was_in_span = span_start < sheet.seen_by;
    EXPECT_EQ(sheet.earned_ns, was_in_span ? kPeriod : kTick + kPeriod / 2);
    timesheet_sample(&sheet, TICK_FOR_ITSELF);
    EXPECT_EQ(sheet.owed_ns, was_in_span ? kTick - kPeriod / 2 : 0);
  }
}

TEST(Timesheet, AddsUpExactlyAndFavoursNoPhase) {
  constexpr int64_t kCycles = 40'000;
  for (uint32_t stride : {1, 10}) {
    std::mt19937_64 random(stride);
    Outcome outcome;
    Follow(1, 1 + kCycles * kCycleNs, stride, random, outcome);
    EXPECT_EQ(Sum(outcome), kCycles * kCycleNs);
    for (size_t i = 0; i < kCycle.size(); i++) {
      double share =
          static_cast<double>(outcome.ns[i]) / static_cast<double>(kCycles * kCycle[i].ns);
      EXPECT_NEAR(share, 1, kCycle[i].ns < kSlowAge ? 0.06 : 0.02) << stride << " " << i;
    }
    EXPECT_NEAR(outcome.samples[0], 3.9 * kCycles + (stride == 1 ? 1.3 : 0) * kCycles,
                0.25 * kCycles);
    EXPECT_NEAR(outcome.samples[3] * stride, 4.1 * kCycles, 0.4 * kCycles);
  }
}

TEST(Timesheet, GivesAThreadsFirstAndLastPhasesTheirDue) {
  constexpr int64_t kThreads = 5000;
  std::mt19937_64 random(1);
  Outcome outcome;
  for (int64_t i = 0; i < kThreads; i++) Follow(1, 1 + kCycleNs, 1, random, outcome);
  EXPECT_EQ(Sum(outcome), kThreads * kCycleNs);
  for (size_t i : {0, 3}) {
    EXPECT_NEAR(static_cast<double>(outcome.ns[i]) / kThreads, kCycle[i].ns, kMillisecond) << i;
  }
}

// A record's threads follow each other, as the registry has them. Plain counters stand for what the
// sampler and the background thread use of a record, so ThreadSanitizer sees a broken hand-over.
TEST(Roster, AccountsForEachThreadExactlyOnce) {
  constexpr size_t kRecords = 8;
  constexpr int64_t kLives = 20'000;
  enum Stage { kVacant, kAlive, kEnded };
  struct Record {
    std::atomic<Stage> stage;
    std::atomic<bool> has_last_row;
    bool is_watched;
    int64_t accounted;
  };
  static std::array<Record, kRecords> records;
  ASSERT_TRUE(roster_open(kRecords));
  std::atomic<bool> done;

  std::thread application([&] {
    std::mt19937 random(1);
    int64_t started = 0;
    while (!done) {
      size_t index = random() % kRecords;
      if (records[index].stage == kVacant && started < kLives) {
        roster_offer(index, ++started);
        records[index].stage = kAlive;
      } else if (records[index].stage == kAlive) {
        roster_note_end(index, 1);
        records[index].stage = kEnded;
      }
      if (random() % 8 == 0) std::this_thread::yield();
    }
  });
  std::thread sampler([&] {
    auto admit = [](void *, size_t index) {
      if (!roster_claim(index)) return;
      EXPECT_FALSE(std::exchange(records[index].is_watched, true));
      records[index].accounted += roster_lifetime(index).start;
    };
    auto dismiss = [](void *, size_t index) {
      if (!records[index].is_watched || roster_lifetime(index).end == 0) return;
      records[index].is_watched = false;
      records[index].has_last_row = true;
    };
    while (!done) {
      roster_each_news(NEWS_ARRIVAL, admit, nullptr);
      roster_each_news(NEWS_DEPARTURE, dismiss, nullptr);
      std::this_thread::yield();
    }
  });

  int64_t retired = 0;
  // A busy machine gets fewer lives, not more time.
  auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  std::vector<int> seen(kLives + 1);
  while (retired < kLives && (retired < 100 || std::chrono::steady_clock::now() < deadline)) {
    for (size_t index = 0; index < kRecords; index++) {
      Record &record = records[index];
      if (record.has_last_row.exchange(false)) roster_release(index);
      if (record.stage != kEnded) continue;
      retirement result = roster_retire(index);
      if (result == STILL_WATCHED) {
        roster_tell(NEWS_DEPARTURE, index);
        continue;
      }
      int64_t start = roster_lifetime(index).start;
      if (result == RETIRED_UNSEEN) record.accounted += start;
      EXPECT_EQ(std::exchange(record.accounted, 0), start);
      EXPECT_EQ(seen[start]++, 0);
      retired++;
      record.stage = kVacant;
    }
    std::this_thread::yield();
  }
  done = true;
  application.join();
  sampler.join();
}

}  // namespace
