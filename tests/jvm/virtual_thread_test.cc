#include "tests/jvm/harness/jvm.h"

namespace {

class VirtualThread : public JdkTest {};
ON_JDKS_FROM(21, VirtualThread);

TEST_P(VirtualThread, KeepsItsOwnRootAfterSleeping) {
  Recording recording =
      profile({.options = "engine=perf,cpu=500us", .program = {"VirtualThreads", "split", "2000"}});
  Profile cpu = recording.cpu_ns();
  double stalled = recording.stalled_ns("ForkJoinPool*");
  for (std::string side : {"major", "minor"}) {
    std::string root = "VirtualThreads." + side + "Root";
    Profile work = cpu.under("VirtualThreads." + side + "Work");
    EXPECT_SAMPLED_WITHIN_PERCENT(work.total(), recording.jvm.fact(side), 5, stalled) << side;
    EXPECT_SAMPLED_WITHIN_PERCENT(work.under(root).total(), recording.jvm.fact(side), 5, stalled)
        << side << work;
    Profile cut_in_silence =
        work.where([&](const Stack &stack) { return !stack.has(root) && !stack.is_marked(); });
    EXPECT_EQ(cut_in_silence.total(), 0) << cut_in_silence;
  }
}

TEST_P(VirtualThread, CostsTheAgentNothingOfItsOwn) {
  Recording recording = profile({.program = {"VirtualThreads", "swarm", "1000000"}});
  // Carriers and the JVM's threads grow with the number of cores, and nothing else may.
  EXPECT_LT(recording.counter("threads.seen"), 1000);
  EXPECT_LT(recording.counter("memory.peak_bytes"), 32 << 20);
  EXPECT_GT(recording.cpu_samples("ForkJoinPool*").total(), 0);
  EXPECT_EQ(recording.jvm.warnings(), Strings{});
}

}  // namespace
