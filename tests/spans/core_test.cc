#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <random>
#include <set>
#include <utility>

#include "tests/lockfree/stress.h"

extern "C" {
#include "agent/calls/stamps.h"
#include "agent/spans/nest.h"
#include "agent/spans/quick.h"
#include "agent/spans/slowest.h"
#include "agent/spans/spanning.h"
#include "agent/spans/sweep.h"
#include "agent/spans/tally.h"
}

namespace {

constexpr int64_t kSecond = 1000000000;
constexpr uint32_t kName = 2, kOtherName = 3;
constexpr uintptr_t kPlace = 1 << 30;

std::atomic<int64_t> now;

void Pass(int64_t ns) {
  now.fetch_add(ns, std::memory_order_relaxed);
}

uint64_t HandleIn(uint64_t token) {
  return token & ~(TOKEN_OF_SPAN | TOKEN_WITH_CARGO);
}

bool ShareKey(uint32_t a, uint32_t b) {
  return a / 10 == b / 10;
}

// The store, with a clock that the test moves and a collector that keeps what it is given.
class Spans : public testing::Test {
 protected:
  static constexpr size_t kThreads = 4;

  Spans() {
    light_prepare();
    now = kSecond;
    stamps.clock = [] { return now.load(std::memory_order_relaxed); };
    spanning_tid_of = [](span_own *own) { return static_cast<uint32_t>(own - threads + 1); };
    Open(4 << 20);
  }

  ~Spans() override {
    Close();
  }

  void Open(size_t memory) {
    spare.limit = memory;
    span_setting setting = {&spare, nullptr, nullptr};
    if (!span_store_reserve(&setting)) abort();
    span_store_open();
  }

  void Close() {
    span_store_close();
    for (span_own &own : threads) {
      light_remove(&own.visit);
      span_own_forget(&own);
    }
    span_store_release();
    EXPECT_EQ(quota_taken(&spare), 0);
  }

  static spanner On(size_t thread, uint64_t virtual_thread = 0) {
    return {&threads[thread], virtual_thread};
  }

  static uint64_t Sample(size_t thread) {
    span_nest *nest = nest_of(&threads[thread]);
    return nest ? nest_sample(nest) : 0;
  }

  static uint64_t Enter(uint32_t name = kName, uint64_t cargo = 0, uintptr_t place = kPlace) {
    return cargo ? spanning_enter(On(0), name, cargo, place) : quick_span_enter(On(0), name, place);
  }

  static void Serve(int64_t ns, uint32_t name = kName) {
    uint64_t token = Enter(name);
    Pass(ns);
    quick_span_exit(On(0), token);
  }

  static uint64_t Lost(span_loss loss = LOST_SPANS) {
    return span_store.losses[loss];
  }

  void TakeTallies() {
    for (size_t i = 0; i < kThreads; i++) {
      if (!removed[i]) removed[i] = static_cast<span_tally *>(light_remove(&threads[i].visit));
    }
    light_barrier();
    for (size_t i = 0; i < kThreads; i++) {
      light_note(&threads[i].visit);
      if (!removed[i] || !light_has_left(&threads[i].visit)) continue;
      auto take = [](void *test, tally_row *row) {
        auto &self = *static_cast<Spans *>(test);
        for (uint32_t count : row->counts) self.counts[tally_name(row)] += count;
        self.total_ns += row->ns;
        span_block_give(row);
      };
      tally_break_up(std::exchange(removed[i], nullptr), take, this);
    }
  }

  // Gives this collection's records. `kept` has the latest of each id.
  std::vector<span_record> Collect(bool is_last = false, uint32_t generation = 1) {
    TakeTallies();
    std::vector<span_record> records;
    auto write = [](void *list, const span_record *record) {
      static_cast<std::vector<span_record> *>(list)->push_back(*record);
    };
    sweep pass = {true, is_last, generation, write, &records};
    sweep_spans(&pass);
    for (const span_record &record : records) {
      EXPECT_TRUE(!kept.contains(record.id) || kept[record.id].is_open) << "it ended twice";
      kept[record.id] = record;
    }
    return records;
  }

  static inline span_own threads[kThreads];
  quota spare = {};
  span_tally *removed[kThreads] = {};
  std::map<uint32_t, uint64_t> counts;
  uint64_t total_ns = 0;
  std::map<uint64_t, span_record> kept;
};

TEST_F(Spans, EachSecondKeepsExactlyItsSlowestWhateverCameBefore) {
  std::mt19937_64 random(1);
  uint64_t served = 0, served_ns = 0;
  for (int second = 0; second < 24; second++) {
    size_t count = std::array{4000, 5, 32, 33, 1000, 0}[second % 6];
    int64_t scale = int64_t{1} << random() % 30;
    std::vector<int64_t> durations(count);
    for (int64_t &ns : durations) ns = scale + static_cast<int64_t>(random() % scale);
    if (second % 4 == 2) std::ranges::sort(durations);
    for (int64_t ns : durations) Serve(ns), served++, served_ns += ns;
    Serve(0, kOtherName);

    std::multiset<int64_t> found;
    for (const span_record &record : Collect()) {
      if (record.name == kName) found.insert(record.duration);
    }
    std::ranges::sort(durations, std::greater());
    durations.resize(std::min<size_t>(count, SPAN_SLOWEST));
    ASSERT_EQ(found, std::multiset(durations.begin(), durations.end())) << second;
  }
  EXPECT_EQ(counts, (std::map<uint32_t, uint64_t>{{kName, served}, {kOtherName, 24}}));
  EXPECT_EQ(total_ns, served_ns);
  EXPECT_EQ(kept.rbegin()->first, kept.size()) << "ids are dense";
  EXPECT_LE(pool_high_water(span_store.slots.pool), SPAN_SLOWEST + 4);
}

TEST_F(Spans, ABarIsNotRaisedFromAnEarlierBoard) {
  for (int window = 0; window < 6; window++) {
    for (int i = 0; i < SPAN_SLOWEST; i++) Serve(1000);
    uint64_t token = Enter();
    Pass(2000);
    InRaceWindow(window, [] { slowest_collect(); });
    spanning_exit(On(0), token);
    for (int i = 0; i < 6; i++) race_window();
    EXPECT_TRUE(slowest_may_want(kName, 1)) << window;
    slowest_collect();
  }
}

TEST_F(Spans, ManyNamesShareThePlaces) {
  for (int second = 0; second < 2; second++) {
    for (uint32_t name = 2; name < 2 + 128; name++) {
      for (int ns = 1; ns <= 40; ns++) Serve(ns, name);
    }
    EXPECT_EQ(Collect().size(), second == 0 ? 128 * SPAN_SLOWEST : 2048);
  }
  for (uint32_t name = 2; name < 2 + 128; name++) EXPECT_EQ(counts[name], 80);
}

TEST_F(Spans, ASampleNumbersThoseAroundItAndTheLinkOutlastsThem) {
  uint64_t outer = Enter(), job = spanning_begin(On(0), kOtherName);
  EXPECT_EQ(spanning_adopt(On(1), job), 0);
  EXPECT_EQ(nest_outermost_start(nest_of(&threads[1])), now);
  EXPECT_EQ(Sample(1), 2);
  spanning_end(On(1), HandleIn(outer));  // a method's span ends only with its call
  spanning_exit(On(0), outer);
  EXPECT_EQ(Sample(0), 0);
  EXPECT_EQ(Collect().size(), 1);
  Pass(7);
  spanning_end(On(1), job);
  spanning_end(On(0), job);
  EXPECT_EQ(Sample(1), 0);
  Collect();
  EXPECT_EQ(kept[2].parent, 1);
  EXPECT_EQ(kept[2].duration, 7);
  EXPECT_EQ(kept[2].tid, 2);
  EXPECT_EQ(counts[kOtherName], 1);
}

TEST_F(Spans, AWaitOwesThemARecordOnlyIfTheyLastOrAreSampled) {
  struct Case {
    int64_t ns;
    bool is_sampled;
  };
  for (Case each : {Case{99, false}, {100, false}, {99, true}, {99, false}}) {
    for (int i = 0; i < SPAN_SLOWEST; i++) Serve(1000);
    uint64_t outer = Enter(), inner = Enter();
    uint64_t id = span_number_tentatively(spanning_current(On(0)), now + 100);
    EXPECT_EQ(span_number_tentatively(spanning_current(On(0)), now + 500), id);
    EXPECT_TRUE(!each.is_sampled || Sample(0) == id);
    Pass(each.ns);
    spanning_exit(On(0), inner);
    spanning_exit(On(0), outer);
    bool is_owed = each.is_sampled || each.ns >= 100;
    EXPECT_EQ(Collect().size(), SPAN_SLOWEST + 2 * is_owed);
    EXPECT_EQ(kept.contains(id) && kept.contains(kept[id].parent), is_owed);
  }
}

TEST_F(Spans, EndInAnyOrderAndOnAnyThread) {
  std::mt19937 random(2);
  for (int round = 0; round < 200; round++) {
    std::vector<uint64_t> open(1 + random() % SPAN_DEPTH);
    for (uint64_t &span : open) span = spanning_begin(On(0), kName);
    while (!open.empty()) {
      ASSERT_EQ(spanning_current(On(0)), open.back());
      auto chosen = open.begin() + static_cast<ptrdiff_t>(random() % open.size());
      for (int twice = 0; twice < 2; twice++) spanning_end(On(random() % 2), *chosen);
      open.erase(chosen);
    }
    ASSERT_EQ(spanning_current(On(0)), 0);
  }
}

TEST_F(Spans, AVisitElsewhereLosesNoneOfThoseAround) {
  uint64_t elsewhere = spanning_begin(On(1), kName);
  for (unsigned ended = 0; ended < 32; ended++) {
    for (bool ends_during_visit : {false, true}) {
      uint64_t around[5];
      for (uint64_t &span : around) span = spanning_begin(On(0), kName);
      uint64_t token = ended % 3 == 0 ? Enter() : 0;
      uint64_t inner = token ? HandleIn(token) : spanning_begin(On(0), kName);
      auto end_some = [&] {
        for (int i = 0; i < 5; i++) spanning_end(On(2), ended >> i & 1 ? around[i] : 0);
      };
      if (!ends_during_visit) end_some();
      ASSERT_EQ(spanning_join(On(0), elsewhere), inner);
      end_some();
      ASSERT_EQ(spanning_adopt(On(0), inner), elsewhere);
      for (int i = 0; i < 5; i++) {
        ASSERT_EQ(spanning_join(On(0), ended >> i & 1 ? around[i] : 0), inner);
      }
      ASSERT_EQ(spanning_current(On(0)), inner);
      token ? quick_span_exit(On(0), token) : spanning_end(On(0), inner);
      for (int i = 5; i-- > 0;) {
        if (ended >> i & 1) continue;
        ASSERT_EQ(spanning_current(On(0)), around[i]) << ended;
        spanning_end(On(0), around[i]);
      }
      ASSERT_EQ(spanning_current(On(0)), 0);
    }
  }
}

TEST_F(Spans, ThatMayHaveEndedWhileTheStoreWasClosedAreGivenUp) {
  uint64_t call = Enter(), id = Sample(0), job = spanning_begin(On(1), kOtherName);
  Pass(7);
  int64_t closed_at = now;
  span_store_close();
  Pass(100);
  quick_span_exit(On(0), call);
  sweep_give_up_all(closed_at);
  span_store_open();
  EXPECT_EQ(Sample(0) + Sample(1), 0);
  spanning_end(On(1), job);
  Serve(1);
  EXPECT_EQ(Collect(true).size(), 2);
  EXPECT_EQ(counts, (std::map<uint32_t, uint64_t>{{kName, 1}}));
  EXPECT_EQ(Lost(), 2);
  EXPECT_EQ(kept.at(id).duration, 7);
  EXPECT_EQ(kept.at(id + 1).parent, 0);
}

TEST_F(Spans, OfTheApiNestWithoutLimit) {
  std::vector<uint64_t> open(5 * SPAN_DEPTH);
  for (uint64_t &span : open) span = spanning_begin(On(0), kName);
  std::vector<uint64_t> tokens(SPAN_DEPTH);
  for (uint64_t &token : tokens) {
    token = Enter(kOtherName);
    ASSERT_EQ(spanning_current(On(0)), HandleIn(token));
  }
  EXPECT_TRUE(Enter() & TOKEN_BARE);
  for (; !tokens.empty(); tokens.pop_back()) spanning_exit(On(0), tokens.back());
  for (; !open.empty(); open.pop_back()) {
    ASSERT_EQ(spanning_current(On(0)), open.back());
    spanning_end(On(0), open.back());
  }
  EXPECT_EQ(spanning_current(On(0)), 0);
}

TEST_F(Spans, HandlesFromElsewhereDoNothing) {
  uint64_t earlier = spanning_begin(On(0), kName);
  Close();
  EXPECT_EQ(spanning_begin(On(0), kName), 0);
  spanning_end(On(0), earlier);
  Open(1 << 20);
  uint64_t span = spanning_begin(On(0), kName);
  std::vector<uint64_t> strangers = {earlier, 0};
  for (int bit = 0; bit < 64; bit++) strangers.push_back(span ^ uint64_t{1} << bit);
  for (uint64_t stranger : strangers) {
    spanning_end(On(0), stranger);
    spanning_set_trace(&threads[0], stranger, text_of("x"), 1);
    spanning_adopt(On(1), stranger);
    ASSERT_EQ(spanning_current(On(1)), 0);
  }
  EXPECT_EQ(spanning_current(On(0)), span);
  EXPECT_STREQ(Collect(true).at(0).details.trace, "");
}

TEST_F(Spans, CallsTooDeepOrWithoutASlotAreStillCounted) {
  std::vector<uint64_t> tokens(SPAN_DEPTH + 4);
  for (uint64_t &token : tokens) token = Enter();
  EXPECT_EQ(Enter(kName, 77), 77) << "a timed call's token has no room for its start";
  Pass(5);
  for (; !tokens.empty(); tokens.pop_back()) spanning_exit(On(0), tokens.back());
  EXPECT_EQ(Collect().size(), SPAN_DEPTH + 4);
  EXPECT_EQ(total_ns, 5 * (SPAN_DEPTH + 4));
  EXPECT_EQ(Lost(), 1);

  while (spanning_begin(On(1), kOtherName)) continue;
  for (int i = 0; i < 100; i++) tokens.push_back(spanning_enter(On(2), kName, 0, kPlace));
  for (; !tokens.empty(); tokens.pop_back()) spanning_exit(On(2), tokens.back());
  Collect();
  EXPECT_EQ(counts[kName], SPAN_DEPTH + 104);
}

TEST_F(Spans, MissedExitsAreRepairedOrCountedAsLost) {
  uint64_t outer = Enter(kName, 77);
  Enter(kOtherName);
  EXPECT_EQ(spanning_resumed(On(0), outer), 77);
  Enter(kOtherName);
  EXPECT_EQ(spanning_thrown(On(0), outer), 77);
  EXPECT_EQ(Lost(), 0);

  outer = Enter();
  Enter(kOtherName);
  uint64_t sampled = Sample(0);
  spanning_exit(On(0), outer);
  Enter(kOtherName, 0, kPlace - (1 << 20));
  Serve(1);
  EXPECT_EQ(Sample(0), 0);

  uint64_t constructor = Enter(kName, 78);
  EXPECT_EQ(spanning_delegating(On(0), constructor), 78);
  EXPECT_EQ(spanning_current(On(0)), 0);
  EXPECT_EQ(spanning_resumed(On(0), constructor), 78);
  EXPECT_NE(spanning_current(On(0)), 0);
  spanning_exit(On(0), constructor);
  spanning_delegating(On(0), Enter());
  Collect(true);
  EXPECT_EQ(counts, (std::map<uint32_t, uint64_t>{{kName, 4}, {kOtherName, 2}}));
  EXPECT_EQ(Lost(), 3);
  EXPECT_TRUE(kept.at(sampled).is_open);
}

TEST_F(Spans, AHungOneIsWrittenLessAndLessOftenAndInEachGeneration) {
  Enter();
  EXPECT_EQ(Collect().size(), 0);
  size_t written = 0;
  for (int second = 0; second < 100; second++) Pass(kSecond), written += Collect().size();
  EXPECT_EQ(written, 11);
  EXPECT_GE(kept.at(1).duration, 70 * kSecond);
  EXPECT_EQ(Collect(false, 2).size(), 1);
  EXPECT_EQ(Collect(false, 2).size(), 0);
  EXPECT_EQ(Collect(true, 2).at(0).duration, 100 * kSecond);
}

TEST_F(Spans, ThatNeverEndMakeWayForNewOnes) {
  uint64_t call = Enter();
  size_t forgotten = 0;
  while (spanning_begin(On(1), kOtherName)) forgotten++;
  Collect();
  EXPECT_EQ(spanning_begin(On(2), kName), 0);
  Pass(6 * kSecond);
  Collect();
  EXPECT_EQ(Lost(), forgotten + 2);
  EXPECT_NE(spanning_begin(On(2), kName), 0);
  spanning_exit(On(0), call);
  Collect();
  EXPECT_EQ(counts[kName], 1);
}

TEST_F(Spans, FollowAVirtualThread) {
  uint64_t carriers = Enter();
  uint64_t call = spanning_enter(On(0, 91), kName, 0, kPlace);
  uint64_t job = spanning_begin(On(0, 91), kOtherName), id = Sample(0);
  int64_t left_at = now;
  spanning_switch(On(0));
  EXPECT_EQ(spanning_current(On(0)), HandleIn(carriers));
  Pass(9);
  EXPECT_EQ(spanning_switch(On(1, 92)), 0);
  EXPECT_EQ(Sample(1), 0);
  EXPECT_EQ(spanning_switch(On(1, 91)), left_at);
  EXPECT_EQ(Sample(1), id);
  spanning_switch(On(1));
  spanning_end(On(3), job);
  EXPECT_EQ(spanning_current(On(2, 91)), HandleIn(call));
  spanning_exit(On(2, 91), call);
  Collect();
  EXPECT_EQ(kept.at(kept.at(id).parent).parent, 0);
  EXPECT_EQ(total_ns, 18);
}

TEST_F(Spans, VirtualThreadsThatNeverComeBackLeaveNothing) {
  for (uint64_t thread = 1; thread <= 12000; thread++) {
    uint64_t span = spanning_begin(On(0, thread), kName);
    spanning_switch(On(0));
    spanning_end(On(1), span);
    if (thread % 2000 == 0) Collect();
  }
  EXPECT_EQ(Lost(LOST_MOVES), 0);
}

TEST_F(Spans, KeepTheirOwnDetails) {
  uint64_t span = spanning_begin(On(0), kName);
  for (uint32_t label : {10, 20, 11, 30, 40, 50, 60, 70, 80, 90, 81}) {
    spanning_add_label(&threads[1], span, label, ShareKey);
  }
  spanning_set_trace(&threads[1], span, text_of(("a\n\xe9" + std::string(99, 'b')).c_str()), 5);
  spanning_end(On(0), span);
  span_details details = Collect().at(0).details;
  EXPECT_EQ(std::vector<int>(details.labels, details.labels + SPAN_LABELS),
            (std::vector{11, 20, 30, 40, 50, 60, 70, 81}));
  EXPECT_EQ(details.trace, "a??" + std::string(SPAN_TRACE_BYTES - 3, 'b'));
  EXPECT_EQ(details.id_in_trace, 5);
  EXPECT_EQ(Lost(LOST_LABELS), 1);

  span = spanning_begin(On(0), kName);
  spanning_add_label(&threads[0], span, 90, ShareKey);
  spanning_end(On(0), span);
  details = Collect().at(0).details;
  EXPECT_TRUE(details.labels[0] == 90 && !details.labels[1] && !*details.trace);
}

TEST_F(Spans, SampledFromAnotherCoreAsTheyEndStillGetTheirRecords) {
  constexpr int kRounds = 40000;
  std::set<uint64_t> sampled;
  RunStress({
      .threads = 1,
      .work =
          [](size_t) {
            for (int round = 0; round < kRounds; round++) Serve(1);
          },
      .handler = {},
      .collect =
          [&] {
            for (int i = 0; i < 1000; i++) sampled.insert(Sample(0));
            Collect();
          },
  });
  TakeTallies();
  Collect(true);
  EXPECT_EQ(counts[kName], kRounds);
  sampled.erase(0);
  for (uint64_t id : sampled) ASSERT_TRUE(kept.contains(id)) << id << " of " << sampled.size();
}

// Threads begin spans, move virtual threads, and end and edit each other's spans. Their own signal
// handlers and the collector sample them meanwhile.
TEST_F(Spans, UnderStressEachIsCountedOnceAndEachSampledOneIsRecorded) {
  constexpr int kRounds = 2000;
  constexpr size_t kMostSamples = 4096;
  Close();
  Open(64 << 20);  // a slot for each span, however late the collector is
  std::atomic<uint64_t> handed[8] = {}, parked[4] = {101, 102, 103, 104}, begun = 0;
  std::vector<std::vector<uint64_t>> sampled(kThreads + 1);
  for (auto &ids : sampled) ids.reserve(kMostSamples);
  auto note = [&](size_t list, uint64_t id) {
    if (id && sampled[list].size() < kMostSamples) sampled[list].push_back(id);
  };
  RunStress({
      .threads = kThreads,
      .work =
          [&](size_t thread) {
            std::mt19937 random(thread);
            for (int round = 0; round < kRounds; round++) {
              std::atomic<uint64_t> &seat = parked[random() % 4];
              spanner who = On(thread, round % 2 ? seat.exchange(0) : 0);
              uint64_t token = spanning_enter(who, kName, 77, kPlace);
              uint64_t span = spanning_begin(who, kOtherName);
              begun.fetch_add(span != 0, std::memory_order_relaxed);
              if (round % 5 == 0) span_number_tentatively(HandleIn(token), now + 500);
              Pass(random() % 1000);
              uint64_t seen = handed[random() % 8];
              char letter = static_cast<char>('a' + random() % 26);
              std::string trace(SPAN_TRACE_BYTES, letter);
              spanning_set_trace(who.own, seen, text_of(trace.c_str()), letter);
              spanning_add_label(who.own, seen, 10 + random() % 50, ShareKey);
              spanning_adopt(who, spanning_adopt(who, seen));
              spanning_switch(On(thread));
              spanning_switch(who);
              spanning_end(who, handed[random() % 8].exchange(span));
              if (round % 3 == 0) spanning_end(who, seen);
              ASSERT_EQ(is_span_token(token) ? spanning_exit(who, token) : token, 77);
              spanning_switch(On(thread));
              if (who.virtual_thread) seat = who.virtual_thread;
            }
          },
      .handler = [&](size_t thread) { note(thread, Sample(thread)); },
      .collect =
          [&] {
            for (size_t thread = 0; thread < kThreads; thread++) note(kThreads, Sample(thread));
            Collect();
          },
  });
  for (auto &span : handed) spanning_end(On(0), span);
  TakeTallies();
  Collect(true);

  EXPECT_EQ(counts[kName], kThreads * kRounds);
  EXPECT_EQ(counts[kOtherName], begun);
  EXPECT_EQ(Lost() + Lost(LOST_MOVES), 0);
  size_t samples = 0;
  for (const auto &ids : sampled) {
    for (uint64_t id : ids) ASSERT_TRUE(kept.contains(id)) << id;
    samples += ids.size();
  }
  EXPECT_GT(samples, 0);
  for (const auto &[id, record] : kept) {
    ASSERT_FALSE(record.is_open);
    ASSERT_TRUE(!record.parent || kept.at(record.parent).name == kName);
    size_t size = record.details.id_in_trace ? SPAN_TRACE_BYTES : 0;
    ASSERT_EQ(record.details.trace,
              std::string(size, static_cast<char>(record.details.id_in_trace)));
  }
  EXPECT_LE(pool_in_use(span_store.slots.pool), 1 + kThreads * SLOTS_AT_HAND);
}

}  // namespace
