#include <gtest/gtest.h>

#include <mutex>
#include <random>

#include "tests/calls/rig.h"
#include "tests/lockfree/stress.h"

void PrintTo(const Sum &sum, std::ostream *out) {
  *out << sum.calls << " calls, " << sum.ns << " ns, " << sum.paused_ns << " paused";
}

namespace {

constexpr int64_t kLong = 10 * int64_t{CLAIM_AFTER};
using Buckets = std::map<uint32_t, uint64_t>;

// A thread that calls at random, and keeps the right answer.
struct Walker {
  struct Call {
    uint64_t token;
    int64_t start;
  };

  std::string Context(uint32_t depth) const {
    return path.size() <= depth ? path : path.substr(0, depth) + '~' + path.back();
  }

  void Enter(Rig &rig, char letter, size_t on) {
    calls.push_back({rig.Enter(letter, id, on), fake_now});
    path += letter;
  }

  void Exit(Rig &rig, size_t on) {
    rig.Exit(calls.back().token, id, on);
    calls.pop_back();
    path.pop_back();
  }

  uint64_t id = 0;
  std::string path;
  std::vector<Call> calls;
};

TEST(Calls, MatchAModelThroughMovesPausesClaimsAndMerges) {
  for (uint32_t seed = 0; seed < 12; seed++) {
    std::mt19937 random(seed);
    const uint32_t depth = seed % 2 ? 5 : 64;
    Rig rig(4 << 20, depth, 3);
    std::vector<Walker> walkers(6);
    for (size_t i = 3; i < walkers.size(); i++) walkers[i].id = i / 2 + (uint64_t{i % 2} << 32);
    Contexts expected;
    std::map<char, Buckets> durations;
    for (int step = 0; step < 3000; step++) {
      size_t which = random() % walkers.size();
      Walker &walker = walkers[which];
      size_t on = walker.id ? random() % 3 : which;
      if (walker.path.empty() || (walker.path.size() < (seed % 3 ? 20 : 2) && random() % 2)) {
        walker.Enter(rig, static_cast<char>('a' + random() % 4), on);
        expected[walker.Context(depth)].calls++;
      } else {
        durations[walker.path.back()][log_bucket_of(fake_now - walker.calls.back().start)]++;
        walker.Exit(rig, on);
      }
      int64_t passed = random() % 30 ? static_cast<int64_t>(random() % 5000) : kLong;
      bool is_pause = random() % 20 == 0;
      if (is_pause) stamps_begin_pause();
      fake_now += passed;
      if (random() % 10 == 0) rig.ClaimRunning();
      if (is_pause) stamps_end_pause();
      if (random() % 200 == 0) rig.TakeTables();
      for (const Walker &each : walkers) {
        if (each.path.empty() || !passed) continue;
        Sum &sum = expected[each.Context(depth)];
        (is_pause ? sum.paused_ns : sum.ns) += passed;
      }
    }
    ASSERT_EQ(rig.Finish(), expected) << "seed " << seed;
    ASSERT_EQ(rig.histograms, durations) << "seed " << seed;
  }
}

TEST(Calls, AnExitOrACatchEndsTheCallsAboveIt) {
  Rig rig;
  uint64_t outer = rig.Enter('a');
  rig.Enter('b');
  rig.Enter('c');
  fake_now += 10;
  calls_resumed(&rig.state, &rig.carriers[0], 0, outer);
  rig.Enter('d');
  fake_now += 20;
  rig.Exit(outer);
  rig.Exit(outer);
  rig.Exit(rig.Enter('e'));
  EXPECT_EQ(rig.Finish(),
            (Contexts{{"a", {1, 20}}, {"ab", {1}}, {"abc", {1, 10}}, {"ad", {1}}, {"e", {1}}}));
  EXPECT_EQ(rig.counts[CALLS_REPAIRED], 3U);
  EXPECT_EQ(rig.histograms['b'], (Buckets{{10, 1}}));
}

TEST(Calls, AConstructorEndsWhenItsParentThrows) {
  Rig rig;
  carrier *own = &rig.carriers[0];
  rig.Method('c')->delegate = method_index(rig.Id('p'));
  constructor_is_running = true;
  calls_delegating(&rig.state, own, 0, rig.Enter('c'));
  calls_thrown(&rig.state, own, 0, rig.Enter('p'));
  rig.Exit(rig.Enter('x'));

  // This parent is not timed. It calls back, and then throws to a caller that is not timed.
  calls_delegating(&rig.state, own, 0, rig.Enter('d'));
  rig.Exit(rig.Enter('y'));
  constructor_is_running = false;
  fake_now += kLong;
  rig.ClaimRunning();
  rig.Exit(rig.Enter('z'));
  EXPECT_EQ(rig.Finish(),
            (Contexts{{"c", {1}}, {"cp", {1}}, {"x", {1}}, {"d", {1}}, {"dy", {1}}, {"z", {1}}}));
}

TEST(Calls, AParentThatCallsBackInALoopAsksTheJvmOnce) {
  Rig rig;
  constructor_is_running = true;
  questions_to_jvm = 0;
  calls_delegating(&rig.state, &rig.carriers[0], 0, rig.Enter('c'));
  for (int i = 0; i < 100; i++) rig.Exit(rig.Enter('y'));
  EXPECT_EQ(questions_to_jvm, 1);
  EXPECT_EQ(rig.Finish(), (Contexts{{"c", {1}}, {"cy", {100}}}));
}

TEST(Calls, TablesLeaveRoomForStacksAndNoticeWhenStacksHaveTakenIt) {
  Rig rig(1 << 20);
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (uint64_t thread = 1; thread <= 5000; thread++) rig.Enter('a', thread);
  rig.TakeTables();
  for (int i = 0; i < 3000; i++) {
    Walker walker;
    while (walker.path.size() < 6) walker.Enter(rig, static_cast<char>('b' + random() % 20), 0);
    while (!walker.path.empty()) walker.Exit(rig, 0);
  }
  EXPECT_TRUE(tracker_is_crowded(&rig.state));
  for (uint64_t thread = 5001; thread <= 5500; thread++) rig.Enter('a', thread);
  EXPECT_EQ(rig.state.calls_without_frame, 0U);
  EXPECT_EQ(rig.state.calls_without_table, 0U);
}

TEST(Calls, TokensAndIdsOfAnEarlierSessionCountNothing) {
  Rig rig;
  uint32_t old_id = rig.Id('a');
  uint64_t old_token = rig.Enter('a');
  rig.Close();
  rig.Open();
  uint64_t token = rig.Enter('b');
  rig.Exit(old_token);
  EXPECT_EQ(calls_enter(&rig.state, &rig.carriers[0], 0, old_id), 0U);
  rig.Exit(rig.Enter('c'));
  rig.Exit(token);
  calls_enter_as_stranger(&rig.state, old_id);
  calls_enter_as_stranger(&rig.state, rig.Id('s'));
  EXPECT_EQ(rig.Finish(), (Contexts{{"b", {1}}, {"bc", {1}}, {"!s", {1}}}));
}

TEST(Calls, DurationsLeaveOutTheProbesAndMayLastForDays) {
  Rig rig;
  rig.state.inner_ns = 4;
  rig.state.probe_ns = 10;
  uint64_t outer = rig.Enter('a');
  for (int i = 0; i < 3; i++) {
    uint64_t inner = rig.Enter('b');
    fake_now += 4 + 7;
    rig.Exit(inner);
    fake_now += 6;
  }
  fake_now += 4;
  rig.Exit(outer);
  const int64_t week = int64_t{7} * 86400 * 1000000000;
  uint64_t slow = rig.Enter('c');
  fake_now += week;
  rig.Exit(slow);
  rig.Finish();
  EXPECT_EQ(rig.histograms['b'], (Buckets{{7, 3}}));
  EXPECT_EQ(rig.histograms['a'], (Buckets{{21, 1}}));
  EXPECT_EQ(rig.histograms['c'], (Buckets{{log_bucket_of(week), 1}}));
}

TEST(Calls, MethodsKeepTheirCountsAndTimeWhenMemoryRunsOut) {
  Rig rig(48 << 10);
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  Walker walker;
  std::map<char, Sum> expected;
  for (int step = 0; step < 20000; step++) {
    if (walker.path.size() < 3 || (walker.path.size() < 14 && random() % 2)) {
      walker.Enter(rig, static_cast<char>('a' + random() % 26), 0);
      ASSERT_NE(walker.calls.back().token, 0U);
      expected[walker.path.back()].calls++;
    } else {
      walker.Exit(rig, 0);
    }
    fake_now += step;
    if (step) expected[walker.path.back()].ns += step;
  }
  for (uint64_t thread = 1; thread <= 2000; thread++) rig.Enter('a', thread);
  expected['a'].calls += 2000;
  rig.Finish();
  EXPECT_EQ(rig.ByMethod(), expected);
  EXPECT_GT(rig.contexts["!z"].calls, 0U);
  EXPECT_GT(rig.state.calls_without_frame, 0U);
  EXPECT_LE(rig.state.quota.taken, size_t{48} << 10);
}

TEST(Calls, AProbeThatInterruptsAClaimKeepsItsTime) {
  Rig rig;
  uint64_t token = rig.Enter('a');
  fake_now += kLong;
  InRaceWindow(0, [&] { rig.Exit(token); });
  rig.ClaimRunning();
  EXPECT_EQ(rig.Finish(), (Contexts{{"a", {1, kLong}}}));
}

// Virtual threads move between carriers while the collector merges, claims and moves the clock.
TEST(Calls, NothingIsLostOrCountedTwiceUnderStress) {
  constexpr size_t kCarriers = 3;
  Rig rig(8 << 20, 64, kCarriers);
  std::deque<Walker> parked(40);
  for (size_t i = 0; i < parked.size(); i++) {
    parked[i].id = i + 1;
    if (i % 2) parked[i].Enter(rig, 'r', 0);
  }
  const int64_t start = fake_now;
  std::mutex scheduler;
  std::atomic<uint64_t> calls = parked.size() / 2;
  auto work = [&](size_t on) {
    std::mt19937 random(on);
    for (int turn = 0; turn < 4000; turn++) {
      std::unique_lock lock(scheduler);
      Walker walker = std::move(parked.front());
      parked.pop_front();
      lock.unlock();
      bool is_rooted = walker.id % 2 == 0;
      for (int step = 0; step < 6; step++) {
        if (walker.path.size() <= is_rooted || (walker.path.size() < 10 && random() % 2)) {
          walker.Enter(rig, static_cast<char>((is_rooted ? 'a' : 'x') + random() % 2), on);
          calls++;
        } else {
          walker.Exit(rig, on);
        }
      }
      lock.lock();
      parked.push_back(std::move(walker));
    }
  };
  RunStress({.threads = kCarriers, .work = work, .handler = nullptr, .collect = [&] {
               fake_now += kLong;
               rig.ClaimRunning();
               rig.TakeTables();
             }});
  rig.TakeTables();
  Sum all;
  for (const auto &[context, sum] : rig.Finish()) {
    all.calls += sum.calls;
    if (context[0] == 'r') all.ns += sum.ns;
    EXPECT_EQ(context.find_first_not_of(context[0] == 'r' ? "rab" : "xy"), std::string::npos);
  }
  EXPECT_EQ(all.calls, calls);
  EXPECT_EQ(all.ns, (fake_now - start) * 20);
  EXPECT_EQ(rig.counts[CALLS_REPAIRED], 0U);
}

TEST(Methods, ThreadsThatAddTheSameNamesGetTheSameIds) {
  quota memory = {.limit = 1 << 20, .taken = 0, .whole = nullptr};
  methods *table = methods_create(7, 1 << 19, &memory);
  auto add = [&](int i) {
    std::string name = "m" + std::to_string(i / 2);
    method_names names = {text_of("C"), text_of(name.c_str()), text_of(i % 2 ? "()V" : "(I)V"), {}};
    return methods_add(table, &names);
  };
  std::vector<uint32_t> ids[3];
  RunStress({.threads = 3,
             .work =
                 [&](size_t thread) {
                   for (int i = 0; i < 1500; i++) ids[thread].push_back(add(i));
                 },
             .handler = nullptr,
             .collect = nullptr});
  EXPECT_EQ(ids[0], ids[1]);
  EXPECT_EQ(ids[0], ids[2]);
  EXPECT_EQ(ids[0][85] >> METHOD_INDEX_BITS, 7U);
  method_names names = method_names_of(methods_at(table, method_index(ids[0][85])));
  EXPECT_TRUE(text_equal(names.name, text_of("m42")) &&
              text_equal(names.descriptor, text_of("()V")));

  int added = 1500;
  while (add(added)) added++;
  EXPECT_LE(memory.taken, 1U << 19);
  EXPECT_EQ(add(85), ids[0][85]);
  methods_destroy(table);
}

TEST(Stamps, TrustOnlyACounterThatTheKernelTrusts) {
  EXPECT_TRUE(stamps_trust_cycles("tsc\n", "tsc hpet \n", false));
  EXPECT_TRUE(stamps_trust_cycles("kvm-clock\n", "kvm-clock tsc \n", true));
  EXPECT_FALSE(stamps_trust_cycles("kvm-clock\n", "kvm-clock tsc \n", false));
  EXPECT_FALSE(stamps_trust_cycles("hpet\n", "hpet acpi_pm \n", true));
  EXPECT_FALSE(stamps_trust_cycles("hyperv_clocksource_tsc_page\n", "tsc-early\n", true));
}

TEST(LogBuckets, AMiddleIsWithinTwoPercentOfAllInItsBucket) {
  for (uint64_t value = 1; value < uint64_t{1} << 55; value += value / 97 + 1) {
    auto middle = static_cast<double>(log_bucket_middle(log_bucket_of(value)));
    ASSERT_NEAR(middle / static_cast<double>(value), 1, 0.016) << value;
    ASSERT_LE(log_bucket_of(value - 1), log_bucket_of(value));
  }
  EXPECT_EQ(log_bucket_of(UINT64_MAX), LOG_BUCKETS - 1U);
}

}  // namespace
