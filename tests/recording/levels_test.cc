#include <array>
#include <random>
#include <span>

#include "tests/recording/support.h"

extern "C" {
#include "agent/recording/level_state.h"
}

namespace {

using State = std::multimap<std::string, uint64_t>;

std::string PathOf(const Segment &segment, uint32_t context) {
  std::string path;
  for (; context != CONTEXT_ROOT; context = segment->contexts[context].parent) {
    const frame &at = segment->frames[segment->contexts[context].frame];
    path.insert(0, Str(segment->functions[at.function].name) + ";");
  }
  return path;
}

// From one segment alone.
State StateAt(const std::vector<Segment> &segments, uint64_t time_ns) {
  auto holds = [&](const Segment &each) { return each->identity.start_ns < time_ns; };
  const Segment &segment = *std::find_if(segments.rbegin(), segments.rend(), holds);
  level_state levels = {};
  segment_rewind(segment.get());
  for (sample next; segment_next_sample(segment.get(), &next);) {
    EXPECT_TRUE(next.time_ns > time_ns || level_state_update(&levels, &next));
  }
  State state;
  for (const sample &level : std::span(levels.levels, levels.count)) {
    if (!level.time_ns) continue;
    state.emplace(Str(segment->threads[level.thread].name) + ":" + PathOf(segment, level.context),
                  level.values[0]);
  }
  level_state_release(&levels);
  return state;
}

uint32_t Open(TestRun &run, event_kind event, const std::vector<std::string> &stack,
              uint64_t bytes) {
  uint32_t thread = recorder_thread(run.get(), 1, text_of("main"));
  uint32_t key = recorder_open_level(run.get(), event, thread, run.Context(stack));
  recorder_set_level(run.get(), key, std::array<uint64_t, LEVEL_VALUES>{bytes}.data());
  return key;
}

TEST(Levels, EachSegmentAloneGivesTheStateAtEachOfItsMoments) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  TestRun run(NewPath(), {.keep_ns = 40 * kSecond});
  std::map<uint32_t, std::pair<std::string, uint64_t>> open;
  std::map<uint64_t, State> history;
  for (int second = 0; second < 120; second++) {
    for (int step = 0; step < 20; step++) {
      uint64_t bytes = 1 + random() % 1000;
      if (open.empty() || random() % 5 < 2) {
        std::vector<std::string> stack = {"root", std::to_string(random() % 9),
                                          std::to_string(bytes)};
        uint32_t key = Open(run, bytes % 2 ? EVENT_LIVE : EVENT_NATIVE_LIVE, stack, bytes);
        ASSERT_TRUE(
            open.insert({key, {"main:root;" + stack[1] + ";" + stack[2] + ";", bytes}}).second);
        continue;
      }
      auto some = std::next(open.begin(), static_cast<long>(random() % open.size()));
      some->second.second = bytes;
      recorder_set_level(run.get(), some->first, std::array<uint64_t, LEVEL_VALUES>{bytes}.data());
      if (random() % 2) continue;
      recorder_close_level(run.get(), some->first);
      open.erase(some);
    }
    run.Add({{"noise", std::to_string(second)}});
    run.Flush();
    for (const auto &[key, level] : open) history[run.now_ns].insert(level);
  }
  std::vector<Segment> segments = ReadAll(run.folder);
  ASSERT_GT(segments.front()->identity.sequence, 5U) << "the early segments were pruned";
  for (const auto &[time_ns, state] : history) {
    if (time_ns > segments.front()->identity.start_ns) {
      ASSERT_EQ(StateAt(segments, time_ns), state) << (time_ns - kStart) / kSecond;
    }
  }
}

TEST(Levels, AreWrittenAgainWhenTheirSegmentIsDeleted) {
  TestRun run;
  Open(run, EVENT_LIVE, {"a", "b"}, 5);
  run.Flush();
  fs::remove_all(run.folder);
  run.Flush();
  run.Flush(true);
  EXPECT_EQ(StateAt(ReadAll(run.folder), run.now_ns), (State{{"main:a;b;", 5}}));
}

TEST(Levels, StacksThatDoNotFitKeepTheirAmountsUnderTheCap) {
  constexpr size_t kMemory = 1 << 20, kLevels = 3000;
  TestRun run(NewPath(), {.memory_bytes = kMemory});
  for (size_t i = 0; i < kLevels; i++) {
    Open(run, EVENT_LIVE, {"root", std::string(200, 'x') + std::to_string(i)}, 1);
    if (recorder_is_crowded(run.get())) run.Flush();
    ASSERT_LE(recorder_memory(run.get()), kMemory + kLevels * RECORDER_LEVEL_MEMORY);
  }
  run.Flush(true);
  std::vector<Segment> segments = ReadAll(run.folder);
  State state = StateAt(segments, run.now_ns);
  EXPECT_EQ(state.size(), kLevels);
  EXPECT_EQ(state.count("main:root;" + std::string(200, 'x') + "0;"), 1U);
  EXPECT_GT(Counter(segments.back(), "lost.level_stacks"), 0U);
  EXPECT_LT(segments.size(), 40U);
}

}  // namespace
