// The tables behind native allocation sites.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <span>
#include <thread>

#include "tests/lockfree/stress.h"

extern "C" {
#include "agent/nativemem/block_table.h"
#include "agent/nativemem/call_sites.h"
#include "agent/nativemem/mapping_queue.h"
#include "agent/nativemem/range_map.h"
}

namespace {

const size_t THREADS = 3;
block_filter filter;

size_t filter_sum() {
  size_t sum = 0;
  for (auto &cell : filter.cells) sum += cell;
  return sum;
}

TEST(BlockTable, TakesEvenlySpacedAddressesUntilItIsNearlyFull) {
  for (uintptr_t spacing : {32, 48, 4096, 1 << 20}) {
    block_table *table = block_table_create(256 << 10, &filter);
    size_t count = block_table_capacity(table) / 8 * 7;
    auto address = [&](size_t i) { return 0x7f0000000010 + i * spacing; };
    for (size_t i = 0; i < count; i++)
      ASSERT_TRUE(block_table_put(table, address(i), i + 1, false));
    EXPECT_EQ(block_table_count(table), count);
    EXPECT_EQ(block_table_take(table, address(count)), 0);
    for (size_t i = 0; i < count; i++) {
      ASSERT_TRUE(block_filter_may_hold(&filter, address(i)));
      ASSERT_EQ(block_table_take(table, address(i)), i + 1);
      ASSERT_EQ(block_table_take(table, address(i)), 0);
    }
    EXPECT_EQ(filter_sum(), 0);
    block_table_destroy(table);
  }
}

TEST(BlockTable, RefusesWhenFullAndVisitsWhatIsMarked) {
  block_table *table = block_table_create(4096, &filter);
  size_t stored = 0;
  for (uintptr_t i = 1; i < 1000; i++) stored += block_table_put(table, 16 * i, i, i == 7);
  EXPECT_EQ(stored, block_table_capacity(table));
  auto visits = [&] {
    int count = 0;
    block_table_visit_marked(
        table,
        [](void *total, uintptr_t address, uint64_t word) {
          *static_cast<int *>(total) += address == 16 * 7 && word == 7;
          return word == 7;
        },
        &count);
    return count;
  };
  EXPECT_EQ(visits(), 1);
  EXPECT_EQ(visits(), 1);
  block_table_take(table, 16 * 7);
  EXPECT_EQ(visits(), 0);
  block_table_destroy(table);
  EXPECT_EQ(filter_sum(), 0);
}

// A word is its address above a weight, which revisions raise or drop.
TEST(BlockTable, GivesEachWordOutOnceUnderRevisions) {
  block_table *table = block_table_create(4096, &filter);
  static std::atomic<int64_t> weight, revised;
  auto cycle = [&](uintptr_t first, uintptr_t count) {
    for (uintptr_t address = first; address < first + count; address++) {
      if (block_table_put(table, address, address << 16 | 1, address % 2)) weight++;
    }
    for (uintptr_t address = first; address < first + count; address++) {
      uint64_t word = block_table_take(table, address);
      if (word && word >> 16 != address) abort();
      weight -= static_cast<uint16_t>(word);
    }
  };
  const block_revision revision = {
      [](void *, uint64_t word) -> uint64_t { return (word + (word >> 16)) % 3 ? word + 1 : 0; },
      [](void *, uint64_t from, uint64_t to) {
        weight += static_cast<uint16_t>(to) - static_cast<uint16_t>(from);
        revised++;
      },
      nullptr};
  RunStress({.threads = THREADS,
             .work =
                 [&](size_t thread) {
                   for (int i = 0; i < 100 || revised < 100; i++) cycle(1000 * (thread + 1), 60);
                 },
             .handler = [&](size_t thread) { cycle(1000 * (thread + 1) + 500, 3); },
             .collect = [&] { block_table_revise(table, &revision); }});
  EXPECT_EQ(weight, 0);
  EXPECT_EQ(block_table_count(table), 0);
  EXPECT_EQ(filter_sum(), 0);
  block_table_destroy(table);
}

// Stack `number` differs from others of its length only in its last word.
call_site *find(call_sites *sites, uint64_t number) {
  uint64_t words[40] = {};
  size_t size = 1 + number % 40;
  words[size - 1] = number;
  bool was_added;
  return call_sites_find(sites, words, size, &was_added);
}

TEST(CallSites, KeepsWhatIsHeldAndReusesTheRest) {
  call_sites *sites = call_sites_create(64, 64 << 10);
  call_site *site = find(sites, 39);
  EXPECT_EQ(find(sites, 39), site);
  EXPECT_NE(find(sites, 79), site);
  call_site_release(site);
  EXPECT_FALSE(call_site_retire(site));
  call_sites_drop_stack(sites, site);
  EXPECT_NE(find(sites, 39), site);
  call_site_release(site);
  EXPECT_TRUE(call_site_retire(site));
  call_sites_remove(sites, site);
  EXPECT_FALSE(call_site_retire(call_sites_overflow(sites)));
  size_t found = 2;
  for (uint64_t number = 100; number < 1000; number++) found += find(sites, number) != nullptr;
  EXPECT_EQ(call_sites_count(sites), found);
  EXPECT_GT(found, 56);
  EXPECT_LT(found, 64);
  call_sites_destroy(sites);
}

TEST(CallSites, NeverMixesStacksWhileSitesAreRecycled) {
  call_sites *sites = call_sites_create(64, 8 << 10);
  std::atomic<uint64_t> counted = 0, recycled = 0;
  uint64_t collected = 0;
  auto count = [&](uint64_t number) {
    call_site *site = find(sites, number);
    if (!site) return;
    // The peak stands for the site's stack, and is 0 when it is new.
    int64_t earlier = site->peak_bytes.exchange(number + 1);
    if (earlier && earlier != static_cast<int64_t>(number + 1)) abort();
    site->calls++;
    counted++;
    call_site_release(site);
  };
  auto sweep = [&] {
    for (call_site *site = nullptr; (site = call_sites_next(sites, site));) {
      uint64_t words[40];
      size_t size = call_site_read_stack(site, words);
      if (size && 1 + words[size - 1] % 40 != size) abort();
      if (size % 2) call_sites_drop_stack(sites, site);
      if (!call_site_retire(site)) continue;
      collected += site->calls;
      call_sites_remove(sites, site);
      recycled++;
    }
  };
  RunStress({.threads = THREADS,
             .work =
                 [&](size_t) {
                   for (uint64_t i = 0; i < 5000 || recycled < 500; i++) count(i / 8 % 90);
                 },
             .handler = [&](size_t thread) { count(thread); },
             .collect = sweep});
  sweep();
  EXPECT_EQ(collected, counted);
  EXPECT_EQ(call_sites_count(sites), 0);
  EXPECT_EQ(call_sites_stack_share(sites), 0);
  call_sites_destroy(sites);
}

TEST(MappingQueue, KeepsEachWritersOrder) {
  mapping_queue *queue = mapping_queue_create(16);
  uintptr_t written[2 * THREADS] = {};
  uintptr_t read[2 * THREADS] = {};
  auto write = [&](size_t writer) {
    mapping_change *change = mapping_queue_reserve(queue);
    if (!change) return false;
    change->tid = writer;
    change->start = written[writer]++;
    mapping_queue_commit(change);
    return true;
  };
  auto drain = [&] {
    for (mapping_change change; mapping_queue_take(queue, &change);) {
      EXPECT_EQ(change.start, read[change.tid]++);
    }
    std::this_thread::yield();
  };
  RunStress({.threads = THREADS,
             .work =
                 [&](size_t thread) {
                   while (written[thread] < 500) {
                     if (!write(thread)) std::this_thread::yield();
                   }
                 },
             .handler = [&](size_t thread) { write(THREADS + thread); },
             .collect = drain});
  drain();
  for (size_t writer = 0; writer < 2 * THREADS; writer++) EXPECT_EQ(read[writer], written[writer]);
  for (int i = 0; i < 16; i++) EXPECT_TRUE(write(0));
  EXPECT_FALSE(write(0));
  mapping_queue_destroy(queue);
}

// With little room, what is lost is told. With enough, it agrees with a table of pages.
TEST(RangeMap, AgreesWithATableOfPages) {
  const uintptr_t pages = 200;
  for (size_t capacity : {5, 200}) {
    static int64_t accounted;
    accounted = 0;
    std::vector<range> ranges(capacity);
    range_map map = {ranges.data(), 0, capacity, [](const range *each, bool comes) {
                       accounted += (comes ? 1 : -1) * static_cast<int64_t>(range_bytes(each));
                     }};
    call_site owners[3];
    std::vector<call_site *> expected(pages);
    std::mt19937 random(capacity);
    for (int step = 0; step < 1000; step++) {
      uintptr_t start = random() % pages;
      uintptr_t end = std::min<uintptr_t>(pages, start + random() % 30);
      call_site *site = random() % 3 && start < end ? &owners[random() % 3] : nullptr;
      uint64_t lost = range_map_clear(&map, start, end);
      if (site && !range_map_add(&map, {start, end, site, 1, 1})) lost += end - start;
      std::fill(expected.begin() + start, expected.begin() + end, site);
      std::vector<call_site *> found(pages);
      for (const range &each : std::span(ranges.data(), map.count)) {
        std::fill(found.begin() + each.start, found.begin() + each.end, each.site);
      }
      uint64_t missing = 0;
      for (uintptr_t page = 0; page < pages; page++) {
        ASSERT_TRUE(!found[page] || found[page] == expected[page]);
        ASSERT_EQ(range_map_holds(&map, page), found[page] != nullptr);
        missing += found[page] != expected[page];
      }
      ASSERT_EQ(missing, lost);
      ASSERT_TRUE(!lost || capacity < pages);
      ASSERT_EQ(accounted, pages - std::count(found.begin(), found.end(), nullptr));
      expected = found;
    }
  }
}

}  // namespace
