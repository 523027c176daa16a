#include <gtest/gtest.h>

#include <map>
#include <random>
#include <vector>

#include "tests/lockfree/stress.h"

extern "C" {
#include "lockfree/count_table.h"
}

namespace {

using Counts = std::map<std::vector<uint64_t>, std::pair<uint64_t, uint64_t>>;

void Add(Counts &counts, count_key key, count more) {
  auto &[times, sum] = counts[{key.words, key.words + key.size}];
  times += more.times;
  sum += more.sum;
}

TEST(CountTableStress, EachAddIsVisitedOnceUnderItsOwnKey) {
  struct Owner {
    count_table table;
    Counts added, visited;
    uint64_t refused;
  } owners[3] = {};
  Pool blocks = MakePool(COUNT_TABLE_BLOCK_SIZE, 12);  // few enough to run out
  auto work = [&](size_t thread) {
    Owner &owner = owners[thread];
    std::mt19937 random(thread);
    for (uint64_t amount = 0; amount < 8000; amount++) {
      std::vector<uint64_t> words(random() % 50 ? 1 + random() % 3 : size_t{LONGEST_COUNT_KEY});
      words.back() = random() % 100;
      count_key key = {words.data(), words.size()};
      if (count_table_add(&owner.table, blocks.get(), key, amount) == COUNT_REFUSED) {
        owner.refused++;
      } else {
        Add(owner.added, key, {1, amount});
      }
    }
  };
  auto collect = [&] {
    for (Owner &owner : owners) {
      count_table_take(
          &owner.table, blocks.get(),
          [](void *visited, count_key key, count more) {
            Add(*static_cast<Counts *>(visited), key, more);
          },
          &owner.visited);
    }
    PoisonFreeBlocks(blocks.get(), COUNT_TABLE_BLOCK_SIZE);
  };
  work(0);
  EXPECT_GT(owners[0].refused, 0U);
  RunStress({.threads = std::size(owners), .work = work, .handler = nullptr, .collect = collect});
  collect();
  for (const Owner &owner : owners) EXPECT_EQ(owner.visited, owner.added);
  EXPECT_EQ(pool_in_use(blocks.get()), 0U);
}

}  // namespace
