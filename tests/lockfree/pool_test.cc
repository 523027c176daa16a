#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <vector>

#include "tests/lockfree/stress.h"

namespace {

TEST(Pool, HandsOutEachBlockOnceLowestFirst) {
  for (size_t count : {0, 1, 63, 64, 65, 32768}) {
    Pool blocks = MakePool(64, count);
    EXPECT_EQ(pool_capacity(blocks.get()), count);
    for (size_t i = 0; i < count; i++) {
      void *block = pool_take(blocks.get());
      ASSERT_EQ(block, pool_block(blocks.get(), i));
      ASSERT_EQ(pool_index(blocks.get(), block), i);
    }
    EXPECT_EQ(pool_take(blocks.get()), nullptr);
    EXPECT_EQ(pool_in_use(blocks.get()), count);
  }
}

TEST(Pool, ReusesTheLowestFreeBlockAndRemembersTheHighest) {
  Pool blocks = MakePool(64, 200);
  for (int i = 0; i < 150; i++) pool_take(blocks.get());
  for (size_t index : {149, 3, 70}) pool_give(blocks.get(), pool_block(blocks.get(), index));
  EXPECT_EQ(pool_in_use(blocks.get()), 147U);
  EXPECT_EQ(pool_high_water(blocks.get()), 150U);
  for (size_t index : {3, 70, 149, 150}) {
    EXPECT_EQ(pool_index(blocks.get(), pool_take(blocks.get())), index);
  }
}

TEST(Pool, BlocksAreAlignedZeroedAndKeepTheirContents) {
  Pool blocks = MakePool(100, 3);
  for (int i = 0; i < 3; i++) {
    char *block = static_cast<char *>(pool_take(blocks.get()));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % 64, 0U);
    EXPECT_EQ(std::count(block, block + 100, 0), 100);
    memset(block, 'a' + i, 100);
  }
  pool_give(blocks.get(), pool_block(blocks.get(), 1));
  char *block = static_cast<char *>(pool_take(blocks.get()));
  EXPECT_EQ(std::count(block, block + 100, 'b'), 100);
}

TEST(Pool, RefusesImpossibleSizes) {
  EXPECT_EQ(pool_create(0, 1), nullptr);
  EXPECT_EQ(pool_create(SIZE_MAX, 1), nullptr);
  EXPECT_EQ(pool_create(2048, SIZE_MAX / 1024), nullptr);
}

TEST(Pool, UntouchedBlocksAreNotResident) {
  constexpr size_t kPage = 4096;
  Pool blocks = MakePool(2048, 32768);
  char *first = static_cast<char *>(pool_take(blocks.get()));
  memset(first, 1, 2048);
  std::vector<unsigned char> resident(16000);
  char *page = first - reinterpret_cast<uintptr_t>(first) % kPage;
  ASSERT_EQ(mincore(page, resident.size() * kPage, resident.data()), 0);
  EXPECT_LE(std::count(resident.begin(), resident.end(), 1), 2);
}

TEST(Pool, ATakeThatLosesARaceGetsTheNextBlock) {
  Pool blocks = MakePool(64, 2);
  InRaceWindow(0, [&] { EXPECT_EQ(pool_take(blocks.get()), pool_block(blocks.get(), 0)); });
  EXPECT_EQ(pool_take(blocks.get()), pool_block(blocks.get(), 1));
}

// Each holder counts in its blocks without atomics, so two holders at once would lose a count.
TEST(PoolStress, NoBlockHasTwoHolders) {
  constexpr size_t kBlocks = 70;
  Pool blocks = MakePool(64, kBlocks);
  std::atomic<uint64_t> takes = 0;
  auto hold_some = [&](size_t /*thread*/) {
    uint64_t *held[25];
    uint64_t counts[25];
    size_t count = 0;
    for (; count < std::size(held); count++) {
      held[count] = static_cast<uint64_t *>(pool_take(blocks.get()));
      if (held[count] == nullptr) break;
      counts[count] = *held[count];
    }
    for (size_t i = 0; i < count; i++) {
      *held[i] = counts[i] + 1;
      pool_give(blocks.get(), held[i]);
    }
    takes.fetch_add(count, std::memory_order_relaxed);
  };
  auto work = [&](size_t thread) {
    for (int i = 0; i < 2000; i++) hold_some(thread);
  };
  RunStress({.threads = 4, .work = work, .handler = hold_some, .collect = nullptr});

  uint64_t counted = 0;
  for (size_t i = 0; i < kBlocks; i++) {
    counted += *static_cast<uint64_t *>(pool_block(blocks.get(), i));
  }
  EXPECT_GT(counted, 0U);
  EXPECT_EQ(counted, takes);
  EXPECT_EQ(pool_in_use(blocks.get()), 0U);
}

}  // namespace
