#include <gtest/gtest.h>

#include <map>
#include <random>

extern "C" {
#include "agent/base/id_map.h"
}

namespace {

TEST(IdMap, MatchesAStandardMap) {
  allowance budget = {16 << 20, 0};
  id_map map = {&budget, nullptr, 0, 0};
  std::map<uint64_t, uint32_t> expected = {{0, 7}, {UINT64_MAX, 8}};
  for (auto [key, id] : expected) ASSERT_TRUE(id_map_put(&map, key, id));
  std::mt19937_64 random(1);
  for (uint32_t id = 1; id <= 30000; id++) {
    uint64_t key = random() % 5000 << (id % 4 * 16);
    ASSERT_EQ(id_map_get(&map, key), expected.contains(key) ? expected[key] : 0);
    ASSERT_TRUE(id_map_put(&map, key, id));
    expected[key] = id;
  }
  EXPECT_EQ(map.count, expected.size());
  for (auto [key, id] : expected) ASSERT_EQ(id_map_get(&map, key), id);
  id_map_release(&map);
  EXPECT_EQ(budget.used, 0U);
  EXPECT_EQ(id_map_get(&map, 0), 0U);
}

TEST(IdMap, KeepsItsEntriesWhenTheAllowanceIsSpent) {
  allowance budget = {64 << 10, 0};
  id_map map = {&budget, nullptr, 0, 0};
  uint32_t next = 1;
  while (id_map_put(&map, next, next)) next++;
  EXPECT_GT(next, 1000U);
  EXPECT_LE(budget.used, budget.limit);
  for (uint32_t key = 1; key < next; key++) ASSERT_EQ(id_map_get(&map, key), key);
  EXPECT_EQ(id_map_get(&map, next), 0U);
  id_map_release(&map);
}

}  // namespace
