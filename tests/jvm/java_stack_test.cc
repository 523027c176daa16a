// Java stacks are whole and right in every tier, or marked.
#include <algorithm>

#include "tests/jvm/harness/jvm.h"

namespace {

const Strings kInterpreter = {"-Xint"};
const Strings kC1 = {"-XX:TieredStopAtLevel=1", "-Xbatch"};
const Strings kC2 = {"-XX:-TieredCompilation", "-XX:CompileThreshold=1000", "-Xbatch"};

bool starts_at_thread_run(const Stack &stack) {
  return stack.frames.front() == "java.lang.Thread.run";
}

long recursions(const Stack &stack) {
  return std::count(stack.frames.begin(), stack.frames.end(), "Depths.descend");
}

class JavaStack : public JdkTest {
 protected:
  void expect_stubs_under_their_callers(const Strings &tier) {
    Recording recording = profile({.options = "engine=perf,cpu=200us",
                                   .flags = tier,
                                   .program = {"Stubs", std::to_string(sized(200, 2000))}});
    for (std::string loop :
         {"arraycopy", "crc32", "sha256", "modPow", "megamorphic", "throwing", "clock"}) {
      Profile samples = recording.cpu_samples(loop).sampled();
      Profile astray = samples.where([&](const Stack &stack) {
        return !starts_at_thread_run(stack) || !stack.has("Stubs." + loop);
      });
      EXPECT_GT(samples.total(), 500 - recording.stalled_ns(loop) / 400e3) << loop;
      EXPECT_LE(astray.total(), 0.01 * samples.total()) << loop << astray;
    }
  }

  void expect_whole_while_retransformed(Strings flags) {
    flags.push_back("-javaagent:" + runfile(Launch().jar));
    Recording recording = profile({.options = "engine=perf,cpu=500us",
                                   .flags = flags,
                                   .program = {"Retransform", std::to_string(sized(700, 10000))}});
    EXPECT_GE(recording.jvm.fact("retransformed"), 5);
    Profile samples = recording.cpu_samples("worker").sampled();
    Profile broken = samples.where([](const Stack &stack) {
      return !starts_at_thread_run(stack) || stack.has_frame_containing("[unknown") ||
             (stack.has("Work.spin") &&
              !stack.has_calls(
                  {"Retransform$Target.outer", "Retransform$Target.inner", "Work.spin"}));
    });
    EXPECT_GT(samples.under("Work.spin").total(), 700);
    EXPECT_LE(broken.total(), 0.01 * samples.total()) << broken;
  }

  // The frames are `NAME:LINE`, with the lines that the program gave.
  static void expect_lines(const Recording &recording) {
    Strings calls;
    for (std::string method : {"Lines.outer", "Lines.middle", "Lines.inner"}) {
      calls.push_back(method + ":" + std::to_string(static_cast<int>(recording.jvm.fact(method))));
    }
    Profile spinning =
        recording.collapsed({"--thread", "lines", "--lines"}).where([](const Stack &stack) {
          return stack.has_frame_containing("Work.spin");
        });
    EXPECT_GT(spinning.total(), 0.8 * (recording.cpu_samples("lines").total() -
                                       recording.stalled_ns("lines") / 500e3))
        << spinning;
    EXPECT_GE(spinning.share([&](const Stack &stack) {
      return stack.frames.front().starts_with("java.lang.Thread.run") && stack.has_calls(calls);
    }),
              0.99)
        << calls[0] << spinning;
  }
};
ON_EVERY_JDK(JavaStack);

TEST_P(JavaStack, HasLinesAndInlinedFramesInEveryTier) {
  for (Strings flags : {kInterpreter, kC1, kC2}) {
    SCOPED_TRACE(flags[0]);
    flags.insert(flags.end(), {"-XX:CompileCommand=quiet", "-XX:CompileCommand=inline,Lines::*",
                               "-XX:CompileCommand=inline,Work::spin"});
    Recording recording =
        profile({.options = "engine=perf,cpu=500us", .flags = flags, .program = {"Lines"}});
    EXPECT_EQ(recording.property("walker"), "dunlin");
    expect_lines(recording);
  }
}

TEST_P(JavaStack, CanComeFromAsyncGetCallTraceAndInfoSaysSo) {
  Recording recording =
      profile({.options = "engine=perf,cpu=500us,walker=asgct", .program = {"Lines"}});
  EXPECT_TRUE(recording.ask("info").contains("AsyncGetCallTrace")) << recording.ask("info");
  expect_lines(recording);
}

TEST_P(JavaStack, ReachesThroughStubsInTheInterpreter) {
  expect_stubs_under_their_callers(kInterpreter);
}

TEST_P(JavaStack, ReachesThroughStubsInC1) {
  expect_stubs_under_their_callers(kC1);
}

TEST_P(JavaStack, ReachesThroughStubsInC2) {
  expect_stubs_under_their_callers(kC2);
}

TEST_P(JavaStack, StaysWholeWhileCompiledMethodsAreRetransformed) {
  expect_whole_while_retransformed({});
}

TEST_P(JavaStack, StaysWholeWhileInterpretedMethodsAreRetransformed) {
  expect_whole_while_retransformed(kInterpreter);
}

TEST_P(JavaStack, IsWholeUpToTheDepthLimitAndMarkedBeyond) {
  struct Case {
    std::string option;
    size_t limit;
  };
  for (const Case &depth : {Case{"", 2048}, Case{",depth=100", 100}, Case{",depth=20000", 20000}}) {
    Recording recording = profile({.options = "cpu=4ms" + depth.option,
                                   .flags = {"-Xss8m"},
                                   .program = {"Depths", "50", "2000", "10000"}});
    for (long levels : {50, 2000, 10000}) {
      SCOPED_TRACE(testing::Message() << levels << " levels, depth " << depth.limit);
      std::string thread = "depth." + std::to_string(levels);
      auto is_right = [&](const Stack &stack) {
        if (static_cast<size_t>(levels) < depth.limit) {
          return starts_at_thread_run(stack) && recursions(stack) == levels;
        }
        // Beside the frames there may be the mark and an allocated class.
        return stack.frames.front() == "[truncated]" && stack.frames.size() <= depth.limit + 2 &&
               stack.frames.size() >= depth.limit * 9 / 10;
      };
      Profile cpu = recording.cpu_ns(thread);
      EXPECT_WITHIN_PERCENT(cpu.total(), recording.jvm.fact(thread), 5);
      EXPECT_EQ(cpu.under("Work.spin").share(is_right), 1) << cpu;
      if (jdk() == 8) continue;
      Profile arrays = recording.collapsed({"--event", "alloc", "--thread", thread});
      EXPECT_EQ(arrays.under("long[]").under("Depths.bottom").share(is_right), 1) << arrays;
    }
  }
}

TEST_P(JavaStack, HasNoFalseRootAtTheGuardPage) {
  Recording recording = profile({.options = "engine=perf,cpu=500us,alloc=16k",
                                 .flags = {"-Xss256k"},
                                 .program = {"Depths", "overflow"}});
  Profile plunging = recording.cpu_samples("depth.overflow").under("Depths.plunge");
  EXPECT_GT(plunging.total(), 200);
  Profile false_roots = plunging.where(
      [](const Stack &stack) { return !starts_at_thread_run(stack) && !stack.is_marked(); });
  EXPECT_EQ(false_roots.total(), 0) << false_roots;
}

}  // namespace
