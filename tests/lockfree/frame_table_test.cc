#include <gtest/gtest.h>
#include <sched.h>

#include <bit>
#include <cstdint>
#include <random>
#include <vector>

#include "tests/lockfree/stress.h"

extern "C" {
#include "lockfree/frame_table.h"
}

namespace {

constexpr size_t kDeepest = 130000;

using Frames = std::vector<uint64_t>;

void FillFrames(uint64_t seed, size_t count, uint64_t *frames) {
  for (size_t i = 0; i < count; i++) frames[i] = seed << 32 | i;
}

Frames MakeFrames(uint64_t seed, size_t count) {
  Frames frames(count);
  FillFrames(seed, count, frames.data());
  return frames;
}

struct Merged {
  bool complete;
  std::vector<Frames> stacks;
  std::vector<uint32_t> ids;
  std::vector<frame_sample> samples;

  std::vector<Frames> StackOfEachSample() const {
    std::vector<Frames> result;
    result.reserve(ids.size());
    for (uint32_t id : ids) result.push_back(stacks.at(id));
    return result;
  }
};

Merged Merge(frame_table *table, pool *blocks) {
  static Frames scratch(kDeepest);
  Merged merged = {};
  frame_table_visitor visitor = {.stack =
                                     [](void *context, const uint64_t *frames, size_t count) {
                                       std::vector<Frames> &stacks =
                                           static_cast<Merged *>(context)->stacks;
                                       stacks.emplace_back(frames, frames + count);
                                       return static_cast<uint32_t>(stacks.size() - 1);
                                     },
                                 .sample =
                                     [](void *context, uint32_t stack, const frame_sample *sample) {
                                       static_cast<Merged *>(context)->ids.push_back(stack);
                                       static_cast<Merged *>(context)->samples.push_back(*sample);
                                     },
                                 .context = &merged,
                                 .scratch = scratch.data()};
  merged.complete = frame_table_merge(table, blocks, &visitor);
  return merged;
}

class FrameTable : public testing::Test {
 protected:
  bool Add(const Frames &frames, frame_sample sample = {}) {
    return frame_table_add(&table, blocks.get(), frames.data(), frames.size(), &sample);
  }

  Merged MergeAll() {
    Merged merged = Merge(&table, blocks.get());
    EXPECT_TRUE(merged.complete);
    EXPECT_EQ(pool_in_use(blocks.get()), 0U);
    return merged;
  }

  Pool blocks = MakePool(FRAME_TABLE_BLOCK_SIZE, 1024);
  frame_table table = {};
};

TEST_F(FrameTable, ASampleIsMergedOnceWithItsValues) {
  ASSERT_TRUE(Add({7, 8}, {.time = 1, .span = 2, .count = 3, .kind = 4}));
  Merged merged = MergeAll();
  ASSERT_EQ(merged.StackOfEachSample(), (std::vector<Frames>{{7, 8}}));
  frame_sample sample = merged.samples[0];
  EXPECT_EQ((Frames{sample.time, sample.span, sample.count, sample.kind}), (Frames{1, 2, 3, 4}));
  EXPECT_TRUE(MergeAll().samples.empty());
}

TEST_F(FrameTable, ARepeatedStackIsStoredOnce) {
  for (int round = 0; round < 10; round++) {
    for (uint64_t seed = 0; seed < 50; seed++) ASSERT_TRUE(Add(MakeFrames(seed, 300)));
  }
  EXPECT_LT(pool_in_use(blocks.get()), 75U);
  Merged merged = MergeAll();
  EXPECT_EQ(merged.stacks.size(), 50U);
  ASSERT_EQ(merged.ids.size(), 500U);
  for (uint32_t i = 0; i < 500; i++) ASSERT_EQ(merged.ids[i], i % 50);
}

TEST_F(FrameTable, StacksWithEqualHashesStayApart) {
  // The last frames steer the table's hash to 0 and 1, of which it keeps only the high half.
  constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
  constexpr uint64_t kInverse = 0xf1de83e19937733d;
  static_assert(kMultiplier * kInverse == 1);
  Frames first = MakeFrames(1, 600);
  uint64_t state = first.size();
  for (size_t i = 0; i + 1 < first.size(); i++) {
    state = (std::rotl(state, 5) ^ first[i]) * kMultiplier;
  }
  Frames second = first;
  first.back() = std::rotl(state, 5);
  second.back() = std::rotl(state, 5) ^ kInverse;
  ASSERT_TRUE(Add(first) && Add(second) && Add(first));
  Merged merged = MergeAll();
  EXPECT_EQ(merged.stacks, (std::vector<Frames>{first, second}));
  EXPECT_EQ(merged.ids, (std::vector<uint32_t>{0, 1, 0}));
}

TEST_F(FrameTable, AStackMayEndAnywhereInABlock) {
  for (size_t depth = 0; depth < 600; depth++) {
    std::vector<Frames> added = {MakeFrames(1, depth), {}, MakeFrames(1, depth), {5}};
    for (const Frames &frames : added) ASSERT_TRUE(Add(frames));
    ASSERT_EQ(MergeAll().StackOfEachSample(), added);
    ASSERT_TRUE(Add(added[0]));
    ASSERT_EQ(MergeAll().stacks.at(0), added[0]);
    PoisonFreeBlocks(blocks.get(), FRAME_TABLE_BLOCK_SIZE);
  }
}

TEST_F(FrameTable, HoldsTheDeepestStack) {
  Frames frames = MakeFrames(1, kDeepest);
  ASSERT_TRUE(Add(frames) && Add(frames));
  Merged merged = MergeAll();
  EXPECT_TRUE(merged.stacks == std::vector<Frames>{frames});
  EXPECT_EQ(merged.ids.size(), 2U);
}

TEST_F(FrameTable, AFailedAddGivesBackWhatItTook) {
  blocks = MakePool(FRAME_TABLE_BLOCK_SIZE, 3);
  EXPECT_FALSE(Add(MakeFrames(1, 1000)));
  EXPECT_EQ(pool_in_use(blocks.get()), 0U);
  EXPECT_TRUE(Add({1}));
  EXPECT_FALSE(Add(MakeFrames(1, 1000)));
  EXPECT_EQ(pool_in_use(blocks.get()), 1U);
  EXPECT_TRUE(Add({2}));
  EXPECT_EQ(MergeAll().StackOfEachSample(), (std::vector<Frames>{{1}, {2}}));
}

TEST_F(FrameTable, MergesExactlyTheAddsThatSucceeded) {
  blocks = MakePool(FRAME_TABLE_BLOCK_SIZE, 8);
  std::mt19937 random(1);
  for (int round = 0; round < 200; round++) {
    std::vector<Frames> added;
    for (size_t i = random() % 100; i > 0; i--) {
      uint64_t seed = random() % 12;
      Frames frames = MakeFrames(seed, seed * seed * (round % 7));
      if (Add(frames)) added.push_back(frames);
    }
    ASSERT_EQ(MergeAll().StackOfEachSample(), added);
  }
}

TEST_F(FrameTable, AMergeDuringAnAddTakesNothing) {
  ASSERT_TRUE(Add({1}));
  InRaceWindow(0, [&] { EXPECT_FALSE(Merge(&table, blocks.get()).complete); });
  ASSERT_TRUE(Add({2}));
  EXPECT_EQ(MergeAll().stacks, (std::vector<Frames>{{1}, {2}}));
}

TEST_F(FrameTable, AnAddJustBeforeTheHandOverIsMerged) {
  ASSERT_TRUE(Add({1}));
  InRaceWindow(0, [&] { EXPECT_TRUE(Add({2})); });
  EXPECT_EQ(MergeAll().stacks, (std::vector<Frames>{{1}, {2}}));
}

// Numbers its samples, and derives each one's stack from its number.
struct Owner {
  static uint64_t SeedOf(uint64_t number) {
    return number * number % 23;
  }
  static size_t DepthOf(uint64_t number) {
    return SeedOf(number) * 25;
  }

  bool Add(pool *blocks) {
    uint64_t frames[600];
    FillFrames(SeedOf(added), DepthOf(added), frames);
    frame_sample sample = {.time = added, .span = 1, .count = 1, .kind = 0};
    if (!frame_table_add(&table, blocks, frames, DepthOf(added), &sample)) return false;
    added++;
    return true;
  }

  void Check(pool *blocks) {
    Merged taken = Merge(&table, blocks);
    for (size_t i = 0; i < taken.samples.size(); i++, merged++) {
      ASSERT_EQ(taken.samples[i].time, merged);
      ASSERT_EQ(taken.stacks.at(taken.ids[i]), MakeFrames(SeedOf(merged), DepthOf(merged)));
    }
  }

  frame_table table = {};
  uint64_t added = 0;
  uint64_t merged = 0;
};

TEST(FrameTableStress, EachSampleIsMergedOnceInOrder) {
  constexpr size_t kThreads = 3;
  Pool blocks = MakePool(FRAME_TABLE_BLOCK_SIZE, 40);  // few enough to run out
  Owner owners[2 * kThreads];                          // a thread and its handler
  auto work = [&](size_t thread) {
    while (owners[thread].added < 5000) {
      if (!owners[thread].Add(blocks.get())) sched_yield();
    }
  };
  auto collect = [&] {
    for (Owner &owner : owners) owner.Check(blocks.get());
    PoisonFreeBlocks(blocks.get(), FRAME_TABLE_BLOCK_SIZE);
  };
  RunStress({.threads = kThreads,
             .work = work,
             .handler = [&](size_t thread) { owners[kThreads + thread].Add(blocks.get()); },
             .collect = collect});
  collect();
  for (const Owner &owner : owners) {
    EXPECT_GT(owner.added, 0U);
    EXPECT_EQ(owner.merged, owner.added);
  }
  EXPECT_EQ(pool_in_use(blocks.get()), 0U);
}

}  // namespace
