#include <map>

#include "tests/jvm/harness/jvm.h"

namespace {

const char *const kJar = "tests/walker/walker_programs.jar";

class Walker : public JdkTest {
 protected:
  Outcome probe(Strings flags, const std::string &mode, long count) const {
    flags.push_back("-agentpath:" + runfile("tests/walker/libwalker_probe.so"));
    Strings program = {"Probe", mode, std::to_string(count)};
    return profile({.flags = flags, .program = program, .jar = kJar, .agent = ""}).jvm;
  }

  void expect_agreement(const Strings &flags, const std::string &mode, const Strings &kinds) const {
    Outcome outcome = probe(flags, mode, 1500);
    EXPECT_EQ(outcome.fact("stacks"), 1500) << outcome;
    EXPECT_EQ(outcome.fact("mismatches"), 0) << outcome;
    for (const std::string &kind : kinds) EXPECT_GT(outcome.fact(kind), 1000) << kind << outcome;
  }

  Recording profile_in_odd_jvm(const std::string &oddity) const {
    // JAVA_TOOL_OPTIONS comes before the command line, and so before the agent.
    std::string odd = "-agentpath:" + runfile("tests/walker/libodd_jvm.so") + "=" + oddity;
    return profile({.options = "cpu=1ms",
                    .flags = {"-Xint"},
                    .program = {"Chain", "800"},
                    .environment = {"JAVA_TOOL_OPTIONS=" + odd},
                    .jar = kJar});
  }
};
ON_EVERY_JDK(Walker);

TEST_P(Walker, AgreesWithGetStackTraceInEveryTier) {
  expect_agreement({"-Xint"}, "compare", {"interpreted"});
  expect_agreement({"-Xbatch", "-XX:TieredStopAtLevel=1"}, "compare", {"c1", "inlined"});
  expect_agreement({"-Xbatch", "-XX:TieredStopAtLevel=3"}, "compare", {"c1", "inlined"});
  expect_agreement({"-Xbatch", "-XX:-TieredCompilation"}, "compare", {"c2", "inlined"});
  expect_agreement({"-XX:+PreserveFramePointer", "-XX:-UseCompressedOops"}, "compare", {});
}

TEST_P(Walker, SurvivesCorruptedRegistersAndStacks) {
  long rounds = sized(60, 5000);
  // The JVM's own walks would not survive the damage, so nothing may bring it to a safepoint.
  const Strings flags = {"-XX:+UseSerialGC",
                         "-XX:TieredStopAtLevel=1",
                         "-Xbatch",
                         "-XX:+IgnoreUnrecognizedVMOptions",
                         "-XX:+UnlockDiagnosticVMOptions",
                         "-XX:GuaranteedSafepointInterval=0",
                         "-XX:-UseBiasedLocking",
                         "-XX:-MethodFlushing"};
  // 200 walks a round. Damage must have stopped many of them, and must not have stopped all.
  double marked = probe(flags, "corrupt", rounds).fact("marked");
  EXPECT_GT(marked, rounds * 10);
  EXPECT_LT(marked, rounds * 190);
}

bool follows_the_chain(const Stack &stack) {
  int expected = 0;
  for (const std::string &frame : stack.frames) {
    size_t step = frame.find(".step");
    if (!frame.starts_with("Chain") || step == std::string::npos) continue;
    if (frame[step + 5] - '0' != expected++) return false;
  }
  return stack.frames[0] == "Chain.main";
}

TEST_P(Walker, NeitherSkipsNorInventsAFrameAtAnyInstruction) {
  const std::string quiet = "-XX:CompileCommand=quiet";
  const std::string apart = "-XX:CompileCommand=dontinline,Chain*::*";
  const std::map<std::string, Strings> modes = {
      {"interpreted", {"-Xint"}},
      {"C1", {quiet, apart, "-XX:TieredStopAtLevel=1"}},
      {"C2", {quiet, apart, "-XX:-TieredCompilation"}},
      {"mixed",
       {quiet, apart, "-XX:CompileCommand=exclude,Chain::step2",
        "-XX:CompileCommand=exclude,Chain::step5"}},
  };
  for (const auto &[mode, flags] : modes) {
    Profile samples = profile({.options = "cpu=200us,alloc=off,engine=perf",
                               .flags = flags,
                               .program = {"Chain", "700"},
                               .jar = kJar})
                          .cpu_samples("main")
                          .sampled()
                          .where([](const Stack &stack) {
                            return stack.is_marked() || stack.has_frame_containing(".step");
                          });
    Profile wrong = samples.where([](const Stack &stack) { return !follows_the_chain(stack); });
    EXPECT_GT(samples.total(), 1000) << mode;
    EXPECT_LE(wrong.total(), samples.total() * 0.005) << mode << wrong;
  }
}

TEST_P(Walker, FallsBackWhenAFieldIsMissing) {
  Recording recording = profile_in_odd_jvm("hide");
  EXPECT_EQ(recording.property("walker"), "AsyncGetCallTrace");
  EXPECT_TRUE(recording.ask("info").contains("ConstMethod::_name_index"));
  EXPECT_GT(recording.cpu_samples().under("Chain.step3").total(), 100);
}

TEST_P(Walker, FallsBackWhenItDisagreesWithGetStackTrace) {
  Recording recording = profile_in_odd_jvm("move");
  EXPECT_EQ(recording.property("walker"), "AsyncGetCallTrace");
  EXPECT_TRUE(recording.ask("info").contains("disagreed with GetStackTrace"));
  EXPECT_GT(recording.cpu_samples().under("Chain.step3").total(), 100);
}

class VirtualWalker : public Walker {};
ON_JDKS_FROM(21, VirtualWalker);

TEST_P(VirtualWalker, FindsTheFramesThatAreStillInTheHeap) {
  expect_agreement({"-Xint"}, "virtual", {"interpreted"});
  expect_agreement({"-XX:+UseG1GC"}, "virtual", {"inlined"});
  expect_agreement({"-XX:+UseZGC"}, "virtual", {"inlined"});
  expect_agreement({"-XX:+UseZGC", "-XX:+ZGenerational"}, "virtual", {"inlined"});
  expect_agreement({"-XX:+UseParallelGC", "-XX:-UseCompressedOops"}, "virtual", {"inlined"});
}

}  // namespace
