// The exports that hold sums by stack, as pprof and speedscope's schema read them.
#include <algorithm>
#include <sstream>

#include "dunlin_paths.h"
#include "tests/exports/made_up.h"

namespace {

using namespace std::string_literals;
using std::to_string;

struct Value {
  const char *recording, *event, *name, *pprof_type, *pprof_unit;
};

// Each value of each event, in a real recording.
constexpr Value kValues[] = {
    {"requests", "cpu", "samples", "samples", "count"},
    {"requests", "cpu", "ns", "cpu", "nanoseconds"},
    {"requests", "wall", "samples", "samples", "count"},
    {"requests", "wall", "ns", "wall", "nanoseconds"},
    {"requests", "wall", "running-ns", "running", "nanoseconds"},
    {"requests", "wall", "sleeping-ns", "sleeping", "nanoseconds"},
    {"requests", "wall", "blocked-ns", "blocked", "nanoseconds"},
    {"requests", "wall", "io-ns", "io", "nanoseconds"},
    {"requests", "lock", "ns", "delay", "nanoseconds"},
    {"requests", "lock", "count", "contentions", "count"},
    {"requests", "span", "ns", "latency", "nanoseconds"},
    {"requests", "span", "count", "spans", "count"},
    {"requests", "stalls", "safepoint-ns", "safepoint", "nanoseconds"},
    {"requests", "stalls", "safepoints", "safepoints", "count"},
    {"requests", "stalls", "run-queue-ns", "run_queue", "nanoseconds"},
    {"memory", "alloc", "bytes", "alloc_space", "bytes"},
    {"memory", "alloc", "objects", "alloc_objects", "count"},
    {"memory", "live", "bytes", "inuse_space", "bytes"},
    {"memory", "live", "objects", "inuse_objects", "count"},
    {"memory", "live", "survived-bytes", "survived_space", "bytes"},
    {"memory", "nativemem", "bytes", "alloc_space", "bytes"},
    {"memory", "nativemem", "calls", "alloc_objects", "count"},
    {"memory", "nativemem", "live-bytes", "inuse_space", "bytes"},
    {"memory", "nativemem", "live-blocks", "inuse_objects", "count"},
    {"memory", "nativemem", "peak-bytes", "peak_space", "bytes"},
    {"memory", "nativemem", "resident-bytes", "resident_space", "bytes"},
    {"memory", "counters", "count", "events", "count"},
    {"memory", "gc", "ns", "paused", "nanoseconds"},
    {"memory", "gc", "pauses", "pauses", "count"},
    {"timing", "time", "ns", "wall", "nanoseconds"},
    {"timing", "time", "calls", "calls", "count"},
    {"timing", "time", "cpu-ns", "cpu", "nanoseconds"},
    {"timing", "time", "gc-ns", "gc", "nanoseconds"},
    {"timing", "time", "probe-ns", "probes", "nanoseconds"},
};

class Sums : public CommandTest {
 protected:
  Strings Choose(const Value &value) {
    folder_ = KeptRecording(value.recording);
    return {"--event", value.event, "--value", value.name};
  }

  uint64_t Total(const Value &value) {
    static std::map<std::string, std::string> by_event;
    std::string &totals = by_event[value.event];
    Strings flags = With(Choose(value), {"--json", "--cutoff=50%"});
    if (totals.empty()) totals = JsonAt(Answer("report", flags), "total_values");
    uint64_t total = std::stoull(JsonAt(totals, value.name));
    EXPECT_GT(total, 0U);
    return total;
  }

  std::string Export(const Strings &flags, const std::string &ending) const {
    std::string file = scratch_folder() + "/profile" + ending;
    Answer("export", With(flags, {"-o", file}));
    return file;
  }
};

using Pprof = Sums;

TEST_F(Pprof, EveryValueOfEveryEventHasTheReportsTotal) {
  for (const Value &value : kValues) {
    SCOPED_TRACE(value.event + " "s + value.name);
    std::string raw =
        output_of({DUNLIN_PPROF, "-symbolize=none", "-raw", Export(Choose(value), ".pb.gz")});
    size_t start = raw.find("Samples:\n");
    Strings lines = split(raw.substr(start, raw.find("\nLocations\n") - start), '\n');
    Strings types = split(lines.at(1), ' ');
    auto column = std::ranges::find(types, value.pprof_type + "/"s + value.pprof_unit + "[dflt]");
    ASSERT_NE(column, types.end()) << lines.at(1);
    uint64_t total = 0;
    for (size_t i = 2; i < lines.size(); i++) {
      std::istringstream numbers(lines[i]);
      uint64_t number = 0;
      for (auto type = types.begin(); type <= column; ++type) numbers >> number;
      total += number;
    }
    EXPECT_EQ(total, Total(value));
  }
}

TEST_F(Pprof, PausesAndStallsAreOneFrameInEachGroup) {
  Jvm(folder_, Waiting({{"stalls.enabled", "1"}}))
      .Sample(EVENT_GC, {}, {700, 1, 1})
      .At(70)
      .Sample(EVENT_GC, {}, {200, 2, 3})
      .Sample(EVENT_STALL, {}, {1, 2, 3, 40, 5});
  auto read = [&](const char *view, const Strings &flags) {
    return output_of({DUNLIN_PPROF, "-symbolize=none", view, Export(flags, ".pb.gz")});
  };
  EXPECT_THAT(read("-traces", {"--event=gc", "--by=minute"}),
              testing::ContainsRegex("700ns +GC pauses\n.*03:00(.|\n)*200ns +GC pauses\n.*03:01"));
  EXPECT_THAT(read("-raw", {"--event=stalls"}),
              testing::ContainsRegex("throttled/nanoseconds throttlings/count "
                                     "safepoint/nanoseconds\n +2 +3 +40 +5 +1: (.|\n)* Stalls"));
  EXPECT_THAT(Ask("export", {"--event=gc", "--by=thread", "--format=pprof"}).err,
              HasSubstr("belongs to no thread"));
}

class Speedscope : public Sums {
 protected:
  std::string Export(const Strings &flags) const {
    return Sums::Export(flags, ".speedscope.json");
  }

  // Checks them against the schema, and lists each.
  static Strings Read(const Strings &files) {
    output_of(With({DUNLIN_NODE, runfile("tests/exports/read_speedscope.mjs"), DUNLIN_NODE_MODULES},
                   files));
    Strings listings;
    for (const std::string &file : files) listings.push_back(read_file(file + ".txt"));
    return listings;
  }
};

TEST_F(Speedscope, EveryValueHasItsUnitItsStacksAndTheReportsTotal) {
  std::vector<Value> values;
  Strings files;
  for (const Value &value : kValues) {
    if (value.event == "gc"s || value.event == "stalls"s) continue;
    values.push_back(value);
    files.push_back(Export(Choose(value)));
  }
  Strings listings = Read(files);
  for (size_t i = 0; i < values.size(); i++) {
    SCOPED_TRACE(values[i].event + " "s + values[i].name);
    Strings lines = split(listings[i], '\n');
    std::string unit = values[i].pprof_unit == "count"s ? "none" : values[i].pprof_unit;
    EXPECT_THAT(lines.at(0), testing::EndsWith(" ("s + values[i].name +
                                               "): " + to_string(Total(values[i])) + " " + unit));
    lines.erase(lines.begin());
    std::erase_if(lines, [](const std::string &line) { return line.contains(";[GC pause] "); });
    std::ranges::sort(lines);
    EXPECT_EQ(lines, Collapsed(Choose(values[i])));
  }
}

TEST_F(Speedscope, HasAProfileForEachGroupAndKeepsNamesExactly) {
  Jvm(folder_)
      .Cpu(Calls("A.f A.g"), 200)
      .Cpu(Calls("A.f"), 30)
      .Cpu(Calls("A.f A.rare"), 1)
      .On("idle")
      .Sample(EVENT_CPU, Calls("A.h"), {0, 900})
      .On(Odd())
      .Cpu({{"A", Odd(), FRAME_C2, 12}}, 5);
  std::string odd = Export({"--by=thread", "--lines"});
  EXPECT_EQ(read_file(odd).find_first_of("\x1b\xe2\0"s), std::string::npos);
  EXPECT_THAT(Read({odd, Export({"--thread=main", "--cutoff=1%", "--value=ns"}),
                    Export({"--thread=none"}), Export({"--event=time", "--thread=idle"})}),
              ElementsAre("# main: 231 none\nA.f 30\nA.f;A.g 200\nA.f;A.rare 1\n# " + Odd() +
                              ": 5 none\nA." + Odd() + ":12 in Source.java at 12 5\n",
                          "# CPU (ns): 2300000000 nanoseconds\nA.f 300000000\nA.f;A.g 2000000000\n",
                          "# CPU (samples): 0 none\n",
                          "# Time, estimated from CPU (ns): 900 nanoseconds\nA.h 900\n"));
  EXPECT_THAT(Ask("export", {"--event=gc", "--format=speedscope"}).err, HasSubstr("no stacks"));
}

TEST_F(Speedscope, ACollapsedFileHasOneValueHereAndInPprofAndNoTimesForJfr) {
  folder_ += "/other.collapsed";
  write_file(folder_, "a;b 7\na;c 2\n");
  const Strings bytes = {"--event=alloc", "--value=bytes"};
  EXPECT_THAT(Read({Export({}), Export(bytes)}),
              ElementsAre("# Stacks (count): 9 none\na;b 7\na;c 2\n",
                          "# Allocations (bytes): 9 bytes\na;b 7\na;c 2\n"));
  auto raw = [&](const Strings &flags) {
    return output_of({DUNLIN_PPROF, "-symbolize=none", "-raw", Sums::Export(flags, ".pb.gz")});
  };
  EXPECT_THAT(raw({}), testing::ContainsRegex("Period: 0\nSamples:\ncount/count\n +7: .*\n +2: "));
  EXPECT_THAT(raw(bytes), HasSubstr("Samples:\nalloc_space/bytes[dflt]\n"));
  EXPECT_THAT(Ask("export", {"--format=jfr"}).err, HasSubstr("which collapsed stacks lack"));
}

}  // namespace
