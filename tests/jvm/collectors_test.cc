// Fast sampling of a violent workload under each collector. At full size, ten minutes a JDK.
#include "tests/jvm/harness/jvm.h"

namespace {

Strings collectors(int jdk) {
  Strings names = {"Serial", "Parallel", "G1"};
  if (jdk <= 11) names.push_back("ConcMarkSweep");
  if (jdk >= 11) names.push_back("Z");
  if (jdk >= 17) names.push_back("Shenandoah");
  return names;
}

class Collectors : public JdkTest {};
ON_EVERY_JDK(Collectors);

TEST_P(Collectors, KeepRunningWhenSampledEvery200Microseconds) {
  Strings names = collectors(jdk());
  for (const std::string &collector : names) {
    SCOPED_TRACE(collector);
    Launch launch = {.options = "engine=perf,cpu=200us,alloc=64k",
                     .flags = {"-XX:+UnlockExperimentalVMOptions", "-XX:+Use" + collector + "GC",
                               "-Xmx512m", "-XX:ReservedCodeCacheSize=8m"},
                     .program = {"Mayhem", std::to_string(sized(1, 600 / std::ssize(names)))}};
    if (jdk() >= 21) launch.program.push_back("virtual");
    Recording recording = profile(launch);
    EXPECT_EQ(warnings(recording.jvm), Strings{});
    EXPECT_LE(recording.counter("memory.peak_bytes"), 64 << 20);
    for (const char *activity :
         {"classes", "deoptimisation", "exceptions", "allocation", "jni", "threads"}) {
      EXPECT_GE(recording.jvm.fact(activity), sized(1, 20)) << activity;
    }
    EXPECT_LE(recording.counter("cpu.broken_stacks"), 3 + recording.counter("cpu.stacks") * 0.01);
    Profile jni = recording.cpu_samples("jni");
    EXPECT_GT(jni.under("Natives.callBack").total(), 0) << jni;
  }
}

}  // namespace
