// `dunlin leaks` on real JVMs that grow in known ways.
#include <map>
#include <memory>

#include "tests/jvm/harness/json.h"
#include "tests/jvm/harness/jvm.h"

namespace {

constexpr double kMiB = 1 << 20;

struct Setting {
  int jdk;
  std::string name;
  std::string options;
  Strings flags = {};
  Strings environment = {};
};

void PrintTo(const Setting &setting, std::ostream *out) {
  *out << "Jdk" << setting.jdk << setting.name;
}

// Each setting on its own JDK, and in the soak on every one from `oldest` on.
std::vector<Setting> Spread(const std::vector<std::pair<int, Setting>> &oldest_and_settings) {
  std::vector<Setting> spread;
  for (auto [oldest, setting] : oldest_and_settings) {
    int own = setting.jdk;
    for (int jdk : jdks(oldest)) {
      setting.jdk = jdk;
      if (jdk == own || sized(0, 1) == 1) spread.push_back(setting);
    }
  }
  return spread;
}

struct Started {
  Recording recording;
  std::unique_ptr<Process> jvm;
};

Started Start(const Setting &setting, int rounds, const std::string &way) {
  Recording recording;
  std::string jar = runfile("tests/leaks/programs/growing.jar");
  Strings words = {java_path(setting.jdk),
                   "-agentpath:" + agent_path() + "=out=" + recording.folder + setting.options,
                   "-Xmx400m",
                   "-XX:+PerfDisableSharedMem",
                   "-XX:+UnlockExperimentalVMOptions",
                   "-Djava.library.path=" + jar.substr(0, jar.rfind('/'))};
  words.insert(words.end(), setting.flags.begin(), setting.flags.end());
  if (setting.options.contains("keep")) rounds += 8;
  words.insert(words.end(), {"-cp", jar, "Growing", std::to_string(rounds), way});
  return {recording, std::make_unique<Process>(
                         Command{.arguments = words, .environment = setting.environment})};
}

class Growth : public testing::TestWithParam<Setting> {
 protected:
  virtual std::vector<Setting> Settings() const = 0;

  static void TearDownTestSuite() {
    started_.clear();
  }

  // The programs mostly sleep, so that of the next test runs meanwhile.
  Json Grow(int rounds, const std::string &way) {
    std::string name = testing::PrintToString(GetParam());
    int to_start = 0;
    for (const Setting &setting : Settings()) {
      std::string other = testing::PrintToString(setting);
      if (other == name) to_start = 2;
      if (to_start-- > 0 && !started_.contains(other))
        started_[other] = Start(setting, rounds, way);
    }
    Started started = std::move(started_.extract(name).mapped());
    recording_ = {started.recording.folder, started.jvm->finish()};
    EXPECT_EQ(recording_.jvm.status, 0) << recording_.jvm;
    // Pruning by age would leave less of the program's rounds the slower they run.
    if (GetParam().options.contains("keep")) {
      EXPECT_EQ(remove(files_in(recording_.folder)[0].c_str()), 0);
    }
    std::cout << recording_.ask("leaks");
    return Json(recording_.ask("leaks", {"--json"}))["jvms"][0];
  }

  // The live bytes of the blamed sites, by the innermost of the program's leaks and twins.
  static std::map<std::string, double> Blamed(const Json &findings) {
    std::map<std::string, double> blamed;
    for (int i = 0; i < findings["sites"].size(); i++) {
      Json site = findings["sites"][i];
      std::string method = "something else";
      for (int frame = site["stack"].size(); frame-- > 0;) {
        std::string name = site["stack"][frame].text();
        if (name.starts_with("Growing.leak") || name.starts_with("Growing.twin")) {
          method = name.substr(name.find('.') + 1);
        }
      }
      blamed[method] += site["live_bytes"].number();
    }
    return blamed;
  }

  static double GrowthOf(const Json &part) {
    return part["growth_bytes"].number();
  }

  double Planted(const std::string &name) const {
    return recording_.jvm.fact(name);
  }

  Recording recording_;
  static inline std::map<std::string, Started> started_;
};

#define WITH_SETTINGS(suite, ...)                                             \
  class suite : public Growth {                                               \
    std::vector<Setting> Settings() const override {                          \
      return Spread({__VA_ARGS__});                                           \
    }                                                                         \
  };                                                                          \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(suite);                       \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(Spread({__VA_ARGS__})), \
                           testing::PrintToStringParamName())

// About 2,300 samples, so a tenth is five standard deviations.
const std::string kLive = ",live,alloc=32k";

WITH_SETTINGS(HeapLeak, {11, {11, "Parallel", kLive, {"-XX:+UseParallelGC"}}},
              {11, {17, "G1Pruned", kLive + ",keep=16s", {"-XX:+UseG1GC"}}},
              {11, {21, "Zgc", kLive, {"-XX:+UseZGC"}}},
              {11, {25, "ZgcPruned", kLive + ",keep=16s", {"-XX:+UseZGC"}}},
              {11, {0, "Serial", kLive, {"-XX:+UseSerialGC"}}},
              {17, {0, "Shenandoah", kLive, {"-XX:+UseShenandoahGC"}}});

TEST_P(HeapLeak, IsFoundWithinATenthAndNoTwinIs) {
  Json findings = Grow(18, "heap");
  std::map<std::string, double> blamed = Blamed(findings);
  ASSERT_EQ(blamed.size(), 1);
  EXPECT_WITHIN_PERCENT(blamed["leakHeap"], Planted("leakHeap"), 10);
  EXPECT_GE(findings["sites"][0]["generations"].number(), 9);
  EXPECT_FALSE(recording_.ask("leaks").contains("The old generation was not collected"));
  // Each page of the heap counts once, and nothing else of it is left over.
  double heap = findings["parts"]["heap"]["end_bytes"].number();
  EXPECT_GT(heap, Planted("leakHeap"));
  EXPECT_LE(heap, 400 * kMiB);
  EXPECT_NEAR(GrowthOf(findings["parts"]["unexplained"]), 0, 40 * kMiB);
}

const Strings kJemalloc = {"LD_PRELOAD=libjemalloc.so.2"};

WITH_SETTINGS(NativeLeak, {8, {8, "Exact", ",nativemem=exact"}},
              {8, {25, "ExactPruned", ",nativemem=exact,keep=16s"}},
              {8, {17, "SampledPruned", ",nativemem=8k,keep=16s"}},
              {8, {21, "SampledJemalloc", ",nativemem=8k", {}, kJemalloc}});

TEST_P(NativeLeak, IsFoundAndNoTwinIs) {
  Json findings = Grow(18, "native");
  std::map<std::string, double> blamed = Blamed(findings);
  EXPECT_EQ(blamed.size(), 4);
  double percent = GetParam().options.contains("exact") ? 0 : 15, planted = 0;
  for (const char *leak : {"leakUnsafe", "leakDirect", "leakJni"}) {
    EXPECT_WITHIN_PERCENT(blamed[leak], Planted(leak), percent) << leak;
    planted += Planted(leak);
  }
  // zlib's state takes about 7 KiB.
  EXPECT_WITHIN_PERCENT(blamed["leakInflater"] / Planted("inflaters"), 7200.0, 20);
  double tracked = findings["parts"]["native"]["end_bytes"].number();
  EXPECT_GT(tracked, 0.85 * planted);
  EXPECT_NEAR(GrowthOf(findings["parts"]["unexplained"]), 0, planted / 5);
  EXPECT_LT(GrowthOf(findings["parts"]["jvm"]), planted / 5);
}

WITH_SETTINGS(Parts, {8, {8, "Serial", "", {"-XX:+UseSerialGC"}}},
              {17, {17, "Shenandoah", "", {"-XX:+UseShenandoahGC"}}},
              {11, {11, "Zgc", "", {"-XX:+UseZGC"}}},
              {8, {25, "Tracked", ",nativemem=64k", {"-XX:+UseG1GC"}}});

TEST_P(Parts, GetTheirOwnGrowthAndAReservationGetsNone) {
  Json findings = Grow(12, "parts");
  EXPECT_NE(findings["verdict"].text(), "steady");
  EXPECT_WITHIN_PERCENT(GrowthOf(findings["jvm_parts"]["metaspace"]), Planted("metaspace"), 20);
  EXPECT_WITHIN_PERCENT(GrowthOf(findings["jvm_parts"]["stacks"]), Planted("stacks"), 10);
  // The compilers free some too.
  EXPECT_GT(GrowthOf(findings["parts"]["allocator"]), 0.8 * Planted("allocator"));
  EXPECT_LT(GrowthOf(findings["parts"]["allocator"]), Planted("allocator") + 20 * kMiB);
  bool is_tracked = GetParam().options.contains("nativemem");
  double unexplained = Planted("unseen") + (is_tracked ? 0 : Planted("pinned"));
  EXPECT_NEAR(GrowthOf(findings["parts"]["unexplained"]), unexplained, unexplained / 3);
  if (is_tracked) {
    EXPECT_WITHIN_PERCENT(GrowthOf(findings["parts"]["native"]), Planted("pinned"), 25);
  }
  std::string text = recording_.ask("leaks", {"--all"});
  EXPECT_FALSE(text.contains("Growing.reserve"));
  EXPECT_EQ(text.contains("Turn on the option nativemem"), !is_tracked);
  EXPECT_TRUE(recording_.ask("info").contains("'dunlin leaks' says why it grew"));
}

}  // namespace
