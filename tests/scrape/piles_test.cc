#include <gtest/gtest.h>

#include <map>
#include <random>

#undef FAIL  // the command has its own
extern "C" {
#include "tools/dunlin/scrape/piles.h"
}

namespace {

using Stacks = std::map<std::string, uint64_t>;

const query kAllocations = [] {
  query asked = {};
  asked.event = &events[EVENT_ALLOC];
  return asked;
}();

// Each letter is a frame.
void Add(piles &to, const Stacks &stacks) {
  profile given = profile_create(&kAllocations);
  for (const auto &[stack, bytes] : stacks) {
    uint32_t node = tree_child(&given.tree, TREE_ROOT, 0);
    for (const char &letter : stack) {
      symbol frame = {};
      frame.name = {&letter, 1};
      node = tree_child(&given.tree, node, symbols_add(&given.symbols, &frame));
    }
    given.tree.nodes[node].self[0] += bytes;
  }
  uint64_t sum[PILE_VALUES] = {};
  piles_add(&to, &given, sum);
  profile_release(&given);
}

Stacks Read(const piles &from) {
  profile copy = profile_create(&kAllocations);
  piles_copy(&from, &copy);
  std::vector<std::string> paths(copy.tree.count);
  Stacks stacks;
  for (uint32_t id = 1; id < copy.tree.count; id++) {
    paths[id] = paths[copy.tree.nodes[id].parent] + profile_symbol(&copy, id)->name.bytes;
    if (copy.tree.nodes[id].self[0] != 0) stacks[paths[id]] = copy.tree.nodes[id].self[0];
  }
  profile_release(&copy);
  return stacks;
}

TEST(Piles, NeverLowerAStackAndKeepTheTotalWhenRoomRunsOut) {
  for (unsigned seed = 0; seed < 20; seed++) {
    std::mt19937 random(seed);
    const size_t all_room = 4000 + random() % 20000;
    size_t room = all_room;
    piles kept = piles_create(&room);
    Stacks before;
    uint64_t total = 0;
    for (int round = 0; round < 200; round++) {
      std::string stack(1 + random() % 8, ' ');
      for (char &letter : stack) letter = static_cast<char>('a' + random() % 6);
      uint64_t bytes = 1 + random() % 1000;
      total += bytes;
      Add(kept, {{stack, bytes}});

      Stacks after = Read(kept);
      uint64_t sum = 0;
      for (const auto &[name, value] : after) {
        sum += value;
        if (value == before[name]) continue;
        ASSERT_EQ(value, before[name] + bytes) << seed;
        std::string callers = name.substr(0, name.find("[overflow]"));
        ASSERT_TRUE(callers == name ? name == stack : stack.starts_with(callers)) << name;
      }
      ASSERT_EQ(sum, total) << seed;
      before = after;
    }
    EXPECT_TRUE(std::ranges::any_of(before, [](auto &row) { return row.first.ends_with(']'); }));
    EXPECT_LT(kept.count * sizeof(uint64_t[5]), all_room);
    piles_release(&kept);
    EXPECT_EQ(room, all_room);
  }
}

}  // namespace
