// Allocation profiles against known amounts.
#include <cmath>

#include "tests/jvm/harness/jvm.h"

namespace {

constexpr double kMegabyte = 1 << 20;
constexpr double kDefaultInterval = 512 << 10;

class Allocation : public JdkTest {};
ON_JDKS_FROM(11, Allocation);

// 32,768 samples a site make one standard deviation 0.55%.
TEST_P(Allocation, CountsBytesAndObjectsOfEverySizeWithoutBias) {
  struct Site {
    const char *method;
    const char *type;
    double object_bytes;
  };
  constexpr double kBytes = 1024 * kMegabyte;
  // Before JDK 25 the JVM's own choice of samples is biased.
  double percent = jdk() >= 25 ? 3 : 10;
  Recording recording =
      profile({.options = "alloc=32k,cpu=off", .program = {"Allocations", "sizes", "1024"}});
  Profile bytes = recording.allocated_bytes();
  Profile objects = recording.collapsed({"--event", "alloc", "--value", "objects"});
  for (Site site :
       {Site{"Allocations.tiny", "byte[]", 64}, Site{"Allocations.small", "byte[]", 1 << 10},
        Site{"Allocations.large", "byte[]", 512 << 10}, Site{"Allocations.huge", "byte[]", 4 << 20},
        Site{"Allocations.pairs", "Allocations$Pair", 32}}) {
    auto at_site = [&](const Stack &stack) {
      return stack.frames.front() == "Allocations.main" && stack.has(site.method) &&
             stack.frames.back() == site.type;
    };
    EXPECT_WITHIN_PERCENT(bytes.where(at_site).total(), kBytes, percent) << site.method << bytes;
    EXPECT_WITHIN_PERCENT(objects.where(at_site).total(), kBytes / site.object_bytes, percent)
        << site.method;
  }
  std::string sites = recording.ask("report", {"--event", "alloc", "--view", "sites"});
  EXPECT_LT(sites.find("byte[]"), sites.find("Allocations.arrays")) << sites;
  EXPECT_LT(sites.find("Allocations.arrays"), sites.find("Allocations$Pair")) << sites;
  EXPECT_TRUE(sites.contains("Allocations.pairs")) << sites;
}

// The lengths lie on both sides of the longest signature that is copied straight from the JVM.
TEST_P(Allocation, NamesHiddenClassesAndLongOnesInFull) {
  Recording recording =
      profile({.options = "alloc=32k,cpu=off", .program = {"Allocations", "names", "32"}});
  Profile bytes = recording.allocated_bytes();
  auto bytes_of = [&](const std::string &type) {
    return bytes.where([&](const Stack &stack) { return stack.frames.back() == type; }).total();
  };
  EXPECT_WITHIN_PERCENT(bytes_of("Allocations$$Lambda"), 32 * kMegabyte, 30) << bytes;
  for (int dimensions : {1, 235, 236, 237, 255}) {
    std::string type = "Allocations$Pair";
    for (int i = 0; i < dimensions; i++) type += "[]";
    EXPECT_WITHIN_PERCENT(bytes_of(type), 32 * kMegabyte, 30) << dimensions << bytes;
  }
}

TEST_P(Allocation, StretchesTheDefaultIntervalUnderAFloodAndStaysUnbiased) {
  constexpr double kBytes = 32768 * kMegabyte;
  Recording recording = profile(
      {.flags = {"-XX:+UseSerialGC", "-Xmn4m"}, .program = {"Allocations", "flood", "32768"}});
  double samples = recording.counter("alloc.samples");
  EXPECT_LT(samples, kBytes / kDefaultInterval / 2);
  double stretched = recording.counter("alloc.current_interval_bytes");
  EXPECT_GT(stretched, kDefaultInterval);
  double deviation_percent = 100 / std::sqrt(kBytes / stretched);
  EXPECT_WITHIN_PERCENT(recording.allocated_bytes().under("Allocations.flood").total(), kBytes,
                        6 * deviation_percent + (jdk() >= 25 ? 0 : 10));
}

TEST_P(Allocation, KeepsAnIntervalThatTheUserGave) {
  constexpr double kBytes = 16384 * kMegabyte;
  Recording recording = profile({.options = "alloc=512k",
                                 .flags = {"-XX:+UseSerialGC"},
                                 .program = {"Allocations", "flood", "16384"}});
  EXPECT_EQ(recording.counter("alloc.current_interval_bytes"), kDefaultInterval);
  EXPECT_WITHIN_PERCENT(recording.counter("alloc.samples"), kBytes / kDefaultInterval, 20);
}

TEST_P(Allocation, NamesTheOptionWhenItWasOff) {
  Recording recording = profile({.options = "alloc=off", .program = {"Steps", "wander a 50"}});
  Outcome report = run({dunlin_path(), "report", recording.folder, "--event", "alloc"});
  EXPECT_EQ(report.status, 1) << report;
  EXPECT_TRUE(report.err.contains("alloc=")) << report;
}

class AllocationOnJdk8 : public JdkTest {};
INSTANTIATE_TEST_SUITE_P(, AllocationOnJdk8, testing::Values(8), jdk_name);

TEST_P(AllocationOnJdk8, IsExplainedInOneLineWhileCpuWorks) {
  Recording recording = profile({.program = {"Steps", "burn worker 200"}});
  Strings lines = split(recording.jvm.err, '\n');
  ASSERT_EQ(lines.size(), 1U) << recording.jvm;
  EXPECT_TRUE(lines[0].starts_with("dunlin: ") && lines[0].contains("Allocation") &&
              lines[0].contains("JDK 11"))
      << lines[0];
  EXPECT_TRUE(recording.ask("info").contains("JDK 11"));
  EXPECT_WITHIN_PERCENT(recording.cpu_ns("worker").total(), recording.jvm.fact("worker"), 5);
}

TEST_P(AllocationOnJdk8, IsNotMentionedWhenOff) {
  EXPECT_EQ(profile({.options = "alloc=off", .program = {"Steps"}}).jvm.err, "");
}

}  // namespace
