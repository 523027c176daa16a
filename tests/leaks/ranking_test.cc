// `dunlin leaks` on made-up recordings, whose sites have known shapes.
#include <unistd.h>

#include "tests/leaks/level_recorder.h"
#include "tests/leaks/shapes.h"

namespace {

#define EXPECT_HAS(whole, part) EXPECT_TRUE((whole).contains(part)) << (whole)

struct Timing {
  const char *name;
  int flushes, seconds_apart, flushes_per_collection;
  uint64_t collections_to_promote = 0;  // generational ZGC looks only at old objects
};

void PrintTo(const Timing &timing, std::ostream *out) {
  *out << timing.name;
}

// Writes each site both on the heap and off it, as the agent would.
void Play(Recorder &recorder, const std::map<std::string, Lives> &sites, const Timing &timing) {
  struct Object {
    uint32_t key;
    double dies;
    uint64_t generation;
  };
  std::vector<std::vector<std::pair<const std::string *, double>>> births(timing.flushes + 1);
  std::map<const std::string *, std::vector<int>> changes;
  auto flush_of = [&](double t) { return static_cast<int>(t * timing.flushes) + 1; };
  for (const auto &[stack, lives] : sites) {
    std::vector<int> &change = changes[&stack] = std::vector<int>(timing.flushes + 2);
    for (auto [born, dies] : lives) {
      if (born >= 1) continue;
      births[flush_of(born)].emplace_back(&stack, dies);
      change[flush_of(born)]++;
      change[flush_of(std::min(dies, 1.0))]--;
    }
  }
  std::vector<Object> objects;
  uint64_t collections = 0;
  for (int flush = 1; flush <= timing.flushes; flush++) {
    for (auto [stack, dies] : births[flush]) {
      objects.push_back({recorder.Open(EVENT_LIVE, *stack + ";byte[]"), dies, collections});
      recorder.Set(objects.back().key, kWeight, 128, 0, collections);
    }
    if (flush % timing.flushes_per_collection == 0) {
      collections++;
      std::erase_if(objects, [&](const Object &object) {
        if (collections - object.generation <= timing.collections_to_promote) return false;
        recorder.Set(object.key, kWeight, 128, kWeight, object.generation);
        if (flush_of(object.dies) <= flush) recorder.Close(object.key);
        return flush_of(object.dies) <= flush;
      });
    }
    for (auto &[stack, change] : changes) {
      bool has_changed = change[flush] != 0;
      uint64_t bytes = (change[flush] += change[flush - 1]) * kWeight;
      if (has_changed) recorder.Native(*stack + ";malloc", bytes, bytes);
    }
    recorder.Flush(static_cast<uint64_t>(flush) * timing.seconds_apart);
  }
}

const std::map<std::string, std::string> kSampled = {{"live.interval_bytes", "524288"},
                                                     {"nativemem.interval_bytes", "524288"}};
const std::map<std::string, std::string> kExact = {{"nativemem.interval_bytes", "1"}};

// By kind and method: "heap A.b".
std::map<std::string, Json> Blamed(const Json &findings) {
  std::map<std::string, Json> blamed;
  for (int i = 0; i < findings["sites"].size(); i++) {
    Json site = findings["sites"][i];
    EXPECT_TRUE(blamed.emplace(site["kind"].text() + " " + site["stack"][1].text(), site).second);
  }
  return blamed;
}

double Kept(const Lives &lives) {
  double bytes = 0;
  for (auto [born, dies] : lives) bytes += dies == kNever ? kWeight : 0;
  return bytes;
}

class Shaped : public testing::TestWithParam<Timing> {};

INSTANTIATE_TEST_SUITE_P(, Shaped,
                         testing::Values(Timing{"Seconds", 8, 1, 1}, Timing{"Minute", 60, 1, 3},
                                         Timing{"RareMajorCollections", 100, 1, 22},
                                         Timing{"Hour", 120, 30, 1}),
                         testing::PrintToStringParamName());

TEST_P(Shaped, FindsEveryLeakWithinATenthAndBlamesNoTwin) {
  size_t twins = 0;
  Strings blamed_twins;
  for (unsigned seed = 0; seed < sized(1, 30); seed++) {
    Shapes shapes(seed);
    std::map<std::string, Lives> sites;
    for (int i = 0; i < 20; i++) {
      std::string number = std::to_string(i);
      if (i < 6) {
        for (auto &[name, lives] : shapes.Leaks()) sites["Leak." + name + number] = lives;
      }
      for (auto &[name, lives] : shapes.Twins()) sites["Twin." + name + number] = lives;
    }
    Recorder recorder(kSampled);
    Play(recorder, sites, GetParam());
    std::map<std::string, Json> blamed = Blamed(recorder.Findings());
    for (const auto &[stack, lives] : sites) {
      for (const std::string &name : {"heap " + stack, "native " + stack}) {
        SCOPED_TRACE(name + ", seed " + std::to_string(seed));
        if (stack.starts_with("Twin")) {
          twins++;
          if (blamed.contains(name))
            blamed_twins.push_back(name + " of seed " + std::to_string(seed));
          continue;
        }
        ASSERT_TRUE(blamed.contains(name));
        EXPECT_NEAR(blamed.at(name)["live_bytes"].number(), Kept(lives), Kept(lives) / 10);
        EXPECT_NEAR(blamed.at(name)["growth_bytes"].number(), Kept(lives), Kept(lives) / 10);
      }
    }
  }
  // A few readings of a sawtooth can each fall higher on a tooth than the one before.
  EXPECT_LE(blamed_twins.size(), GetParam().flushes < 10 ? twins / 2000 : 0)
      << testing::PrintToString(blamed_twins);
}

TEST(Ranking, FindsLeaksThatAreHiddenInALongRunAndAfterPruning) {
  Shapes shapes(1);
  std::map<std::string, Lives> sites = {
      {"A.steady", shapes.Born(800, 0, 1)},
      {"A.lastHours", shapes.Born(100, 0.96, 1)},
      {"A.aboveACache", Shapes::Both(shapes.Born(1500, 0, 0.05), shapes.Born(300, 0, 1))},
      {"A.underASaw",
       Shapes::Both(shapes.Born(200, 0, 1),
                    shapes.Born(2000, 0, 1, [](double t) { return std::ceil(t * 10.3) / 10.3; }))},
      {"A.fill;A.cache", shapes.Born(200, 0, 0.05)},
  };
  for (auto &[born, dies] : sites["A.fill;A.cache"]) {
    dies = shapes.Between(0.1, 1);
    sites["A.serve;A.cache"].emplace_back(dies, kNever);
  }
  for (int i = 0; i < 100; i++) {
    sites["A.caller" + std::to_string(i) + ";A.thin"] = shapes.Born(2, 0, 1);
  }
  Recorder recorder(kSampled);
  Play(recorder, sites, {"", 336, 1800, 1});
  Json findings = recorder.Findings({"--event", "live"});
  std::map<std::string, Json> blamed = Blamed(findings);
  ASSERT_EQ(blamed.size(), 5) << recorder.Ask({"--event", "live"});
  EXPECT_EQ(findings["verdict"].text(), "leaking");
  EXPECT_EQ(findings["sites"][0]["stack"][1].text(), "A.steady");
  double steady = Kept(sites["A.steady"]), rate = steady / (7 * 86400);
  EXPECT_NEAR(blamed.at("heap A.steady")["bytes_per_second"].number(), rate, rate / 20);
  EXPECT_GT(blamed.at("heap A.steady")["generations"].number(), 280);
  EXPECT_EQ(blamed.at("heap A.lastHours")["growth_bytes"].number(), Kept(sites["A.lastHours"]));
  EXPECT_NEAR(blamed.at("heap A.aboveACache")["growth_bytes"].number(), 300 * kWeight,
              45 * kWeight);
  EXPECT_NEAR(blamed.at("heap A.underASaw")["growth_bytes"].number(), 200 * kWeight, 50 * kWeight);
  EXPECT_NEAR(blamed.at("heap A.thin")["growth_bytes"].number(), 200 * kWeight, 40 * kWeight);
  EXPECT_GT(blamed.at("heap A.thin")["stacks"].number(), 70);

  Strings files = files_in(recorder.folder);
  for (size_t i = 0; i < files.size() / 2; i++) unlink(files[i].c_str());
  blamed = Blamed(recorder.Findings());
  for (const char *name : {"heap A.steady", "native A.steady"}) {
    EXPECT_EQ(blamed.at(name)["live_bytes"].number(), steady);
    EXPECT_NEAR(blamed.at(name)["growth_bytes"].number(), steady / 2, steady / 20);
  }
}

TEST(Ranking, FollowsALeakThroughAChangeOfLevelAndOfRelay) {
  for (uint64_t change = 10; change < 20; change++) {
    Recorder recorder(kExact, 8 * kSecond);
    for (uint64_t second = 1; second <= 20; second++) {
      recorder.Native("A.same;malloc", second * kMiB, 0);
      recorder.Native("A.changed;malloc", std::min(second, change) * kMiB, 0);
      if (second > change) {
        recorder.Native("A.changed;java.lang.invoke.LambdaForm$MH.invoke;malloc",
                        (second - change) * kMiB, 0);
      }
      recorder.Flush(second);
    }
    std::map<std::string, Json> blamed = Blamed(recorder.Findings());
    double growth = blamed.at("native A.same")["growth_bytes"].number();
    EXPECT_NEAR(growth, 8 * kMiB, kMiB);
    EXPECT_EQ(blamed.at("native A.changed")["growth_bytes"].number(), growth) << change;
  }
}

TEST(Ranking, BlamesNoFullCacheForAFewReadingsOfASawtoothAboveIt) {
  Recorder recorder(kExact);
  uint64_t second = 1;
  for (uint64_t tenths : {152, 133, 173, 154, 189}) {
    second++;
    recorder.Native("A.twins;malloc", tenths * kMiB / 10, 0);
    recorder.Native("A.leak;malloc", second * kMiB, 0);
    recorder.Flush(second);
  }
  std::map<std::string, Json> blamed = Blamed(recorder.Findings());
  EXPECT_TRUE(blamed.contains("native A.leak"));
  EXPECT_FALSE(blamed.contains("native A.twins"));
}

TEST(Ranking, DoubtsWhatMayBeGarbageUntilTheOldGenerationIsCollected) {
  Shapes shapes(1);
  std::map<std::string, Lives> sites = {{"A.allKept", shapes.Born(100, 0, 1)}};
  // Apart, since compilers evaluate arguments in different orders.
  Lives brief = shapes.Born(400, 0, 1, [](double t) { return t + 0.06; });
  sites["A.fewKept"] = Shapes::Both(shapes.Born(100, 0, 1), brief);
  for (int old_collections : {0, 1}) {
    Recorder recorder(kSampled);
    recorder.Part(FOOTPRINT_PROCESS, kMiB, 1);
    Play(recorder, sites, {"", 20, 1, 1});
    recorder.Part(FOOTPRINT_PROCESS, kMiB, 1 + old_collections);
    recorder.Flush(21);
    Json findings = recorder.Findings({"--event", "live"});
    EXPECT_TRUE(Blamed(findings).contains("heap A.allKept"));
    EXPECT_EQ(findings["sites"].size(), 1 + old_collections);
    EXPECT_EQ(findings["unconfirmed_sites"].size(), 1 - old_collections);
    EXPECT_HAS(recorder.Ask({"--event", "live", "--all"}).out, "A.fewKept");
  }
}

TEST(Ranking, JudgesWhatCollectionsHaveLookedAtWhenTheyLagBehind) {
  Shapes shapes(1);
  std::map<std::string, Lives> sites = {
      {"A.leak", shapes.Born(200, 0, 1)},
      {"A.cache", shapes.Born(200, 0, 0.5)},
      {"A.garbage", shapes.Born(400, 0, 1, [](double t) { return t; })}};
  Recorder recorder(kSampled);
  Play(recorder, sites, {"", 40, 1, 4, 4});
  std::map<std::string, Json> blamed = Blamed(recorder.Findings({"--event", "live"}));
  EXPECT_EQ(blamed.size(), 1);
  EXPECT_EQ(blamed.at("heap A.leak")["live_bytes"].number(), Kept(sites["A.leak"]));
}

TEST(Ranking, SeesEveryFlushOfShortSegments) {
  Recorder recorder(kExact, 16 * kSecond);
  for (uint64_t second = 1; second <= 7; second++) {
    recorder.Native("A.leak;malloc", second * kMiB, 0);
    recorder.Flush(second);
  }
  unlink(files_in(recorder.folder)[0].c_str());
  EXPECT_EQ(Blamed(recorder.Findings()).at("native A.leak")["growth_bytes"].number(), 4 * kMiB);
}

TEST(Ranking, ObeysTheSelectors) {
  Recorder recorder(kExact);
  for (uint64_t second = 1; second <= 40; second++) {
    recorder.Native("A.main;A.big;malloc", second * 4 * kMiB, 0, "worker");
    recorder.Native("A.main;A.small;malloc", second * kMiB, 0);
    recorder.Native("A.other;A.small;malloc", second * kMiB, 0);
    recorder.Native("A.main;A.early\x1b;malloc", std::min<uint64_t>(second, 15) * kMiB, 0);
    recorder.Flush(second);
  }
  auto growths = [&](const Strings &flags) {
    Json sites = recorder.Findings(flags)["sites"];
    std::vector<int> mebibytes(sites.size());
    for (int i = 0; i < sites.size(); i++) {
      mebibytes[i] = static_cast<int>(sites[i]["growth_bytes"].number() / kMiB);
    }
    return mebibytes;
  };
  EXPECT_EQ(growths({}), std::vector({160, 40, 40}));
  EXPECT_EQ(growths({"--frames", "2"}), std::vector({160, 80}));
  EXPECT_EQ(growths({"--thread", "work*"}), std::vector({160}));
  EXPECT_EQ(growths({"--include", "A.small", "--exclude", "*other"}), std::vector({40}));
  EXPECT_EQ(growths({"--cutoff", "20%"}), std::vector({160}));
  EXPECT_EQ(growths({"--last", "10s"}), std::vector({40, 10, 10}));
  EXPECT_EQ(growths({"--to", "+15s"}), std::vector({56, 14, 14, 14}));
  EXPECT_EQ(growths({"--event", "live"}), std::vector<int>());
  EXPECT_EQ(recorder.Ask({"--event", "cpu"}).status, 2);
  std::string text = recorder.Ask({"--to", "+15s"}).out;
  EXPECT_HAS(text, "1. Native memory, from A.big\n");
  EXPECT_HAS(text, "█  +56.0 MiB, at 3.73 MiB/s");
  EXPECT_HAS(text, "A.early\\u001b\n");
}

TEST(Ranking, JudgesTheTimeThatASourceWasOn) {
  Recorder recorder({});
  recorder.Property("nativemem.interval_bytes", "0");
  uint32_t key = 0;
  for (uint64_t second = 1; second <= 1000; second++) {
    if (second == 400) {
      recorder.Property("nativemem.interval_bytes", "1");
      key = recorder.Open(EVENT_NATIVE_LIVE, "A.leak;malloc");
    }
    if (second >= 400 && second < 420) recorder.Set(key, (second - 400) * kMiB, 1);
    if (second == 420) {
      recorder.Property("nativemem.interval_bytes", "0");
      recorder.Close(key);
    }
    recorder.Flush(second);
  }
  EXPECT_EQ(Blamed(recorder.Findings()).at("native A.leak")["live_bytes"].number(), 19 * kMiB);
  EXPECT_HAS(recorder.Ask({}).out, "nativemem was on only from");
}

TEST(Ranking, FindsALeakAmongMoreSitesThanItKeeps) {
  Recorder recorder(kExact);
  std::vector<uint32_t> keys;
  for (uint64_t second = 1; second <= 30; second++) {
    for (uint32_t key : std::exchange(keys, {})) recorder.Close(key);
    for (int i = 0; i < 800; i++) {
      std::string stack = "A.a" + std::to_string(second) + ";A.b" + std::to_string(i) + ";malloc";
      recorder.Set(keys.emplace_back(recorder.Open(EVENT_NATIVE_LIVE, stack)), kMiB, 1);
    }
    recorder.Native("A.leak;malloc", second * kMiB, 0);
    recorder.Flush(second);
  }
  Json sites = recorder.Findings()["sites"];
  ASSERT_EQ(sites.size(), 1);
  EXPECT_EQ(sites[0]["growth_bytes"].number(), 30 * kMiB);
}

TEST(Split, GivesEachPartItsOwnAndTheRestToUnexplained) {
  Recorder recorder(kExact);
  for (uint64_t second = 1; second <= 601; second++) {
    uint64_t unit = second * kMiB / 4;
    auto native = [&](const std::string &stack, uint64_t n) {
      recorder.Native(stack, n * unit, n * unit);
    };
    native("A.a;jdk.internal.misc.Unsafe.allocateMemory0;jvm:;jvm:;malloc", 1);
    native("A.b;jvm:Unsafe_AllocateMemory0;jvm:os::malloc;malloc", 2);
    native("jvm:JavaCalls::call;A.c;plugin;mmap", 4);
    native("A.d;jvm:Metaspace::allocate;jvm:os::commit_memory;mmap", 3);
    native("jvm:CompileBroker::loop;jvm:Arena::grow;jvm:os::malloc;malloc", 5);
    native("jvm:CompileBroker::loop;jvm:CodeHeap::expand_by;mmap", 1);
    native("A.e;jvm:JVM_StartThread;pthread_create", 2);
    native("jvm:G1CardSet::add;jvm:os::malloc;malloc", 6);
    native("A.f;jvm:SymbolTable::add;jvm:os::malloc;malloc", 8);
    recorder.Native("A.reserve;mmap", 4096 * unit, 0);
    recorder.Part(FOOTPRINT_PROCESS, 60 * unit);
    recorder.Part(FOOTPRINT_HEAP, 10 * unit);
    recorder.Part(FOOTPRINT_METASPACE, 3 * (second / 100 * 100) * kMiB / 4);
    recorder.Part(FOOTPRINT_CODE, unit);
    recorder.Part(FOOTPRINT_STACKS, 2 * unit);
    recorder.Part(FOOTPRINT_ALLOCATOR, 7 * unit);
    recorder.Part(FOOTPRINT_CGROUP, 70 * unit);
    recorder.Part(FOOTPRINT_CGROUP_LIMIT, 60 * 1201 * kMiB / 4);
    recorder.Flush(second);
  }
  Json findings = recorder.Findings();
  auto units = [](const Json &part) { return part["growth_bytes"].number() / (150 * kMiB); };
  EXPECT_EQ(units(findings["process"]), 60);
  EXPECT_EQ(units(findings["cgroup"]), 70);
  for (auto [key, expected] : std::map<std::string, int>{
           {"heap", 10}, {"jvm", 25}, {"native", 7}, {"allocator", 7}, {"unexplained", 11}}) {
    EXPECT_EQ(units(findings["parts"][key]), expected) << key;
  }
  for (auto [key, expected] : std::map<std::string, int>{{"metaspace", 3},
                                                         {"code", 1},
                                                         {"stacks", 2},
                                                         {"compiler", 5},
                                                         {"gc", 6},
                                                         {"other", 8}}) {
    EXPECT_EQ(units(findings["jvm_parts"][key]), expected) << key;
  }
  std::string text = recorder.Ask({}).out;
  EXPECT_EQ(findings["sites"].size(), 9);
  EXPECT_FALSE(text.contains("A.reserve"));
  EXPECT_HAS(text, "Turn on the option live");
  EXPECT_HAS(text, "reaches its cgroup's limit of 17.6 GiB in 9m 59s");
}

TEST(Verdict, SaysWhatItCanAndCannotTell) {
  auto ask = [](uint64_t seconds, uint64_t grows_until, const char *verdict) {
    Recorder recorder({});
    for (uint64_t second = 1; second <= seconds; second++) {
      recorder.Part(FOOTPRINT_PROCESS, std::min(second, grows_until) * 10 * kMiB);
      recorder.Flush(second);
    }
    EXPECT_EQ(recorder.Findings()["verdict"].text(), verdict);
    return recorder.Ask({}).out;
  };
  EXPECT_HAS(ask(2, 2, "too_short"), "too short to tell");
  EXPECT_HAS(ask(20, 5, "steady"), "Nothing keeps growing. The process grew by 40.0 MiB");
  EXPECT_HAS(ask(20, 20, "growing"), "Turn on the option nativemem");
  EXPECT_HAS(ask(20, 0, "unknown"), "nothing to judge");

  Recorder uncollected(kSampled);
  Play(uncollected, {{"A.garbage", Shapes(1).Born(100, 0, 1)}}, {"", 20, 1, 100});
  EXPECT_EQ(uncollected.Findings({"--event", "live"})["sites"].size(), 0);
  EXPECT_HAS(uncollected.Ask({}).out, "No collection looked at the heap");
}

}  // namespace
