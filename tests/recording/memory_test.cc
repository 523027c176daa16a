#include <random>

#include "tests/recording/support.h"

namespace {

constexpr size_t kMemory = 1 << 20;

std::vector<std::string> UniqueStack(std::mt19937 &random, int depth, int methods) {
  std::vector<std::string> stack(depth);
  for (std::string &name : stack) name = "method" + std::to_string(random() % methods);
  return stack;
}

TEST(RecorderMemory, FlushingWhenCrowdedLosesNoStack) {
  for (int methods : {2, 500, 100000}) {
    SCOPED_TRACE(methods);
    TestRun run(NewPath(), {.memory_bytes = kMemory});
    std::mt19937 random(1);
    for (int i = 0; i < 200; i++) {
      int deepest = methods > 500 ? 512 : 2048;
      run.Add({UniqueStack(random, i % 5 ? 60 : deepest, methods)});
      if (recorder_is_crowded(run.get())) run.Flush();
      ASSERT_FALSE(recorder_is_crowded(run.get()));
      ASSERT_LE(recorder_memory(run.get()), kMemory);
    }
    run.Flush(true);
    EXPECT_GT(recorder_generation(run.get()), 2U);
    EXPECT_TRUE(Samples(ReadAll(run.folder)) == Sorted(run.added));
  }
}

TEST(RecorderMemory, WithoutFlushingTheCapHoldsAndTheRestIsOverflow) {
  TestRun run(NewPath(), {.memory_bytes = kMemory});
  std::mt19937 random(1);
  run.Add({{std::string(65535, 'x')}});  // makes the compressor as large as it gets
  run.Flush();
  for (uint64_t i = 0; i < 8000; i++) {
    run.Add({UniqueStack(random, 8, 1000000), i, 3 * i, i % 2 ? EVENT_CPU : EVENT_ALLOC,
             "thread" + std::to_string(i)});
    ASSERT_LE(recorder_memory(run.get()), kMemory);
  }
  run.Flush(true);
  EXPECT_LE(recorder_memory(run.get()), kMemory);

  std::vector<Segment> segments = ReadAll(run.folder);
  std::vector<Sample> read = Samples(segments);
  ExpectTotalsReconcile(segments.back(), run.added, read);
  EXPECT_EQ(Counter(segments.back(), "lost.unwritten"), 0U);
  std::set<Sample> added(run.added.begin(), run.added.end());
  size_t whole = 0;
  for (const Sample &sample : read) {
    whole += added.contains(sample);
    bool is_marked =
        std::ranges::count(sample.stack, "[overflow]") || sample.thread == "[overflow]";
    ASSERT_NE(added.contains(sample), is_marked) << testing::PrintToString(sample);
  }
  EXPECT_GT(whole, 300U);
  EXPECT_LT(read.size(), run.added.size());
}

TEST(RecorderMemory, ManySamplesOfOneStackNeedAFlushButNoNewGeneration) {
  TestRun run(NewPath(), {.memory_bytes = kMemory});
  for (int i = 0; i < 10000; i++) {
    run.Add({{"a"}});
    if (recorder_is_crowded(run.get())) run.Flush();
  }
  run.Flush();
  EXPECT_EQ(recorder_generation(run.get()), 1U);
  EXPECT_TRUE(Samples(ReadAll(run.folder)) == Sorted(run.added));
}

}  // namespace
