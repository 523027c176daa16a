#include <gtest/gtest.h>
#include <sched.h>

#include <chrono>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "tests/lockfree/stress.h"

extern "C" {
#include "lockfree/ring.h"
#include "lockfree/site_table.h"
}

namespace {

constexpr size_t kSmall = size_t{512} << 10;
constexpr size_t kLarge = size_t{16} << 20;

using Frames = std::vector<uint64_t>;
using Visit = std::function<void(site *)>;
using Totals = std::map<uint64_t, uint64_t>;  // by site number

// Site number `n` has the frame `n`, over and over.
Frames FramesOf(uint64_t number) {
  Frames frames(1 + number % 200, number);
  return frames;
}

uint64_t NumberOf(const site *site) {
  site_key key = site_key_of(site);
  EXPECT_EQ(Frames(key.frames, key.frames + key.frame_count), FramesOf(key.frames[0]));
  return key.frames[0];
}

class SiteTable : public testing::Test {
 protected:
  SiteTable() {
    site_table_join();
  }

  ~SiteTable() override {
    site_table_leave();
    site_table_destroy(table);
  }

  site *Count(const std::string &name, const Frames &frames, size_t shard = 0) {
    site_key key = {name.data(), name.size(), frames.data(), frames.size()};
    site_table_enter();
    site *site = site_table_count(table, &key, shard, {.bytes = 24, .objects = 1});
    site_table_exit();
    return site;
  }

  void Each(Visit visit) {
    site_table_each(
        table, [](void *context, site *site) { (*static_cast<Visit *>(context))(site); }, &visit);
  }

  void Tally(site *site) {
    site_totals totals = site_totals_of(site);
    EXPECT_EQ(totals.bytes, totals.objects * 24);
    objects[NumberOf(site)] += totals.objects;
  }

  void Retire(site *site) {
    Tally(site);
    retired++;
    site_key key = site_key_of(site);
    memset(const_cast<uint64_t *>(key.frames), 0xdb, key.frame_count * sizeof *key.frames);
    memset(site_notes_of(site), 0xdb, sizeof(site_notes));
  }

  void Maintain() {
    site_reclaimer reclaimer = {
        .drain = [](void *self) { static_cast<SiteTable *>(self)->drain(); },
        .retire = [](void *self, site *site) { static_cast<SiteTable *>(self)->Retire(site); },
        .context = this};
    site_table_maintain(table, &reclaimer);
  }

  site_table *table = site_table_create(kSmall);
  std::function<void()> drain = [] {};
  Totals objects;
  size_t retired = 0;
};

TEST_F(SiteTable, AddsUpASiteOverAllShards) {
  site *first = Count("byte[]", {1, 2});
  for (size_t shard = 1; shard < 10; shard++) EXPECT_EQ(Count("byte[]", {1, 2}, shard), first);
  EXPECT_EQ(site_totals_of(first).bytes, 240U);
  EXPECT_EQ(site_totals_of(first).objects, 10U);
}

TEST_F(SiteTable, KeepsEveryPartOfAKey) {
  const std::string same_bytes_as_a_frame("\1\0\0\0\0\0\0\0", 8);
  std::map<site *, std::pair<std::string, Frames>> keys;
  for (const std::string &name : std::vector<std::string>{"", "a", "ab", same_bytes_as_a_frame}) {
    for (const Frames &frames : {Frames{}, Frames{1}, Frames{1, 2}, Frames{2, 1}}) {
      keys[Count(name, frames)] = {name, frames};
    }
  }
  ASSERT_EQ(keys.size(), 16U);
  Each([&](site *site) {
    site_key key = site_key_of(site);
    EXPECT_EQ(std::string(key.name, key.name_size), keys.at(site).first);
    EXPECT_EQ(Frames(key.frames, key.frames + key.frame_count), keys.at(site).second);
    keys.erase(site);
  });
  EXPECT_TRUE(keys.empty());
}

TEST_F(SiteTable, TwoAddsOfOneKeyShareASite) {
  site *twin = nullptr;
  InRaceWindow(1, [&] { twin = Count("a", {1}); });
  site *site = Count("a", {1});
  ASSERT_EQ(site, twin);
  EXPECT_EQ(site_totals_of(site).objects, 2U);
}

TEST_F(SiteTable, TakesASiteOfAFifthOfItsMemoryAndRefusesAHugeOne) {
  EXPECT_EQ(site_table_create(1000), nullptr);
  EXPECT_EQ(Count("a", Frames(kSmall / 8)), nullptr);
  EXPECT_LT(site_table_memory(table), 4096U);
  EXPECT_NE(Count("a", Frames(kSmall / 5 / 8)), nullptr);
}

TEST_F(SiteTable, WhenFullItCountsOldSitesAndEvictsThemFirst) {
  uint64_t count = 0;
  while (Count("a", FramesOf(count)) != nullptr) count++;
  EXPECT_NE(Count("a", FramesOf(0)), nullptr);
  EXPECT_TRUE(site_table_is_crowded(table));
  EXPECT_LE(site_table_memory(table), kSmall);

  drain = [&] { EXPECT_EQ(retired, 0U); };
  Maintain();
  EXPECT_FALSE(site_table_is_crowded(table));
  EXPECT_EQ(objects.at(0), 2U);
  EXPECT_EQ(objects.rbegin()->first, retired - 1);
  EXPECT_LT(retired, count);
  EXPECT_EQ(site_totals_of(Count("a", FramesOf(0))).objects, 1U);
}

TEST_F(SiteTable, AnEvictionWaitsForASiteThatIsNotYetLinked) {
  std::thread maintainer;
  InRaceWindow(1, [&] {
    for (uint64_t number = 1; Count("a", FramesOf(number)) != nullptr;) number++;
    maintainer = std::thread([&] {
      site_table_join();
      Maintain();
      site_table_leave();
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  });
  Count("a", FramesOf(0));
  maintainer.join();
  EXPECT_EQ(objects[0], 1U);
}

TEST_F(SiteTable, MaintainedInTimeItRefusesNothingAndReusesMemoryCleanly) {
  Totals counted;
  for (uint64_t number = 0; number < 5000; number++) {
    site *site = Count("a", FramesOf(number));
    ASSERT_NE(site, nullptr);
    ASSERT_EQ(site_notes_of(site)->word | site_notes_of(site)->reported.bytes, 0U);
    counted[number] = 1;
    if (site_table_is_crowded(table)) Maintain();
  }
  EXPECT_LE(site_table_memory(table), kSmall);
  Each([&](site *site) { Tally(site); });
  EXPECT_EQ(objects, counted);
}

TEST_F(SiteTable, GrowsWithoutMovingSitesOrKeepingAThread) {
  auto thread_count = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  auto threads_before = thread_count();
  site_table_destroy(table);
  table = site_table_create(kLarge);
  std::vector<site *> sites(20000);
  for (uint64_t i = 0; i < sites.size(); i++) sites[i] = Count("a", {i});
  EXPECT_TRUE(site_table_is_crowded(table));
  Maintain();
  EXPECT_FALSE(site_table_is_crowded(table));
  for (uint64_t i = 0; i < sites.size(); i++) ASSERT_EQ(Count("a", {i}), sites[i]);
  EXPECT_EQ(thread_count(), threads_before);
}

// As in the agent, each thread counts and then publishes the site in its ring. The table's totals
// and the rings must both agree with the threads' own counts, through resizes and evictions.
TEST_F(SiteTable, StressEachCountEndsInOneSite) {
  struct Counter {
    ring published;
    Totals counted;
  } counters[3] = {};
  Pool blocks = MakePool(RING_BLOCK_SIZE, 2048);
  auto work = [&](size_t thread) {
    std::mt19937 random(thread);
    site_table_join();
    for (uint64_t done = 0; done < 10000;) {
      uint64_t number = random() % 2 == 0 ? random() % 8 : done / 2 + random() % 64;
      site_table_enter();
      site *site = Count("a", FramesOf(number), thread);
      if (site != nullptr) {
        ring_event event = {0, reinterpret_cast<uintptr_t>(site), {number, 0}, 0};
        EXPECT_TRUE(ring_push(&counters[thread].published, blocks.get(), &event));
        counters[thread].counted[number]++;
        done++;
      }
      site_table_exit();
      if (site == nullptr) sched_yield();
    }
    site_table_leave();
  };
  Totals published;
  auto consume = [](void *context, const ring_event *event) {
    EXPECT_EQ(NumberOf(reinterpret_cast<site *>(event->subject)), event->values[0]);
    (*static_cast<Totals *>(context))[event->values[0]]++;
  };
  drain = [&] {
    for (Counter &each : counters) ring_drain(&each.published, blocks.get(), consume, &published);
  };
  RunStress({.threads = std::size(counters), .work = work, .handler = nullptr, .collect = [&] {
               Maintain();
             }});
  drain();
  Each([&](site *site) { Tally(site); });

  Totals counted;
  for (const Counter &counter : counters) {
    for (auto [number, count] : counter.counted) counted[number] += count;
  }
  EXPECT_GT(retired, 1000U);
  EXPECT_EQ(objects, counted);
  EXPECT_EQ(published, counted);
}

}  // namespace
