// The events of memory: the live heap, native sites, GC pauses, counters and exact counts.
#include <algorithm>
#include <filesystem>
#include <random>
#include <set>

#include "tests/command/fixture.h"

namespace {

using Memory = CommandTest;
using testing::AllOf;
using testing::ContainsRegex;
using Properties = std::map<std::string, std::string>;

const Properties kLive = {{"live.interval_bytes", "524288"}};
const Properties kNative = {{"nativemem.interval_bytes", "1"}, {"nativemem.exact", "true"}};
const Properties kExact = {
    {"alloc.interval_bytes", "1"}, {"alloc.exact", "true"}, {"gc.enabled", "1"}};
constexpr uint64_t kMs = 1'000'000;

Stack New(const std::string &methods, const std::string &type = "int[]") {
  return Calls(methods) + Frame{type, "", FRAME_CLASS};
}

Frame Mark(const std::string &name) {
  return {"", name, FRAME_MARK};
}

Frame Label(const std::string &name) {
  return {"", name, FRAME_LABEL};
}

Frame Native(const std::string &name, frame_kind kind = FRAME_NATIVE) {
  return {kind == FRAME_JVM ? "libjvm.so" : "libc.so.6", name, kind};
}

// One object of this size, made by `A.name`.
Jvm &Keep(Jvm &jvm, const std::string &name, uint64_t bytes) {
  return jvm.Level(name, EVENT_LIVE, New("A." + name), {bytes, 1});
}

const Strings kOfLive = {"--event", "live"};
const Strings kOfNative = {"--event", "nativemem"};
const Strings kOfGc = {"--event", "gc"};

TEST_F(Memory, LiveIsTheStateAtTheEndOrAtTo) {
  {
    Jvm jvm(folder_, kLive);
    Keep(jvm, "old", 100);
    Keep(jvm, "brief", 20).At(10).Level("brief", EVENT_LIVE, {}, {}).At(400);
    jvm.On("worker").Level("late", EVENT_LIVE, New("A.late"), {3, 2, 1}).At(410).At(800).At(805);
  }
  EXPECT_THAT(Collapsed(kOfLive), ElementsAre("A.late;int[] 3", "A.old;int[] 100"));
  EXPECT_THAT(Collapsed(With(kOfLive, {"--to", "+11s"})),
              ElementsAre("A.brief;int[] 20", "A.old;int[] 100"));
  EXPECT_THAT(Collapsed(With(kOfLive, {"--to", "+405s", "--last", "1s"})),
              ElementsAre("A.old;int[] 100"));
  EXPECT_THAT(Collapsed(With(kOfLive, {"--thread", "worker", "--value", "objects"})),
              ElementsAre("A.late;int[] 2"));
  EXPECT_THAT(Collapsed({"--value", "survived-bytes"}), ElementsAre("A.late;int[] 1"));
  EXPECT_THAT(Answer("report", kOfLive), HasSubstr("Live at   2026-03-01 03:13:26 UTC\n"));
  EXPECT_EQ(JsonAt(Answer("info", {"--json"}), "jvms.0.events.live.selected"),
            R"({"bytes":103,"objects":3,"survived-bytes":1})");

  std::string copy = scratch_folder() + "/copy";
  Answer("save", {"-o", copy, "--from", "+405s", "--to", "+500s"});
  std::set<std::filesystem::path> segments;
  for (const auto &file : std::filesystem::directory_iterator(folder_)) {
    if (file.is_regular_file()) segments.insert(file);
  }
  ASSERT_EQ(segments.size(), 3U);
  segments.erase(--segments.end());
  for (const auto &pruned : segments) std::filesystem::remove(pruned);
  EXPECT_THAT(Collapsed(kOfLive), ElementsAre("A.late;int[] 3", "A.old;int[] 100"));
  folder_ = copy;
  EXPECT_THAT(Collapsed(kOfLive), ElementsAre("A.late;int[] 3", "A.old;int[] 100"));
  EXPECT_THAT(Collapsed(With(kOfLive, {"--to", "+1s"})), ElementsAre("A.old;int[] 100"));
}

TEST_F(Memory, ASourceThatWasSwitchedOffGivesItsLastState) {
  {
    Jvm jvm(folder_, kLive);
    Keep(jvm, "a", 100).At(10).At(20).Set("live.interval_bytes", "0");
    jvm.Level("a", EVENT_LIVE, {}, {}).At(21).At(400).At(800);
  }
  EXPECT_THAT(Collapsed(kOfLive), ElementsAre("A.a;int[] 100"));
  EXPECT_THAT(Answer("report", kOfLive), HasSubstr("switched off at 2026-03-01T03:00:20.000"));
  EXPECT_THAT(Answer("info"), ContainsRegex("Live heap +100 B, .*then turned off"));
  Outcome later = Ask("export", With(kOfLive, {"--format", "collapsed", "--to", "+30s"}));
  EXPECT_EQ(later.out, "");
  EXPECT_THAT(later.err, HasSubstr("live was not on at 2026-03-01T03:00:30.000"));
}

TEST_F(Memory, OnlyJvmsThatRanAtTheMomentAreAlive) {
  auto record = [&](const std::string &name, uint64_t from, uint64_t to) {
    Jvm jvm(folder_, {*kLive.begin(), {"pid", std::to_string(from + 1)}}, from);
    Keep(jvm, name, to).At(from + 1).At(to - 1);
  };
  record("gone", 0, 70);
  record("restarted", 20, 128);
  record("successor", 128, 130);
  record("peer", 30, 129);
  EXPECT_THAT(Collapsed(kOfLive), ElementsAre("A.peer;int[] 129", "A.successor;int[] 130"));
  EXPECT_THAT(Answer("report", kOfLive), HasSubstr("2 runs that had ended is left out"));
  EXPECT_THAT(Collapsed(With(kOfLive, {"--to", "+25s"})),
              ElementsAre("A.gone;int[] 70", "A.restarted;int[] 128"));
  EXPECT_THAT(Collapsed(With(kOfLive, {"--to", "+71s"})),
              ElementsAre("A.peer;int[] 129", "A.restarted;int[] 128"));
  EXPECT_THAT(Collapsed(With(kOfLive, {"--jvm", "1"})), ElementsAre("A.gone;int[] 70"));
  EXPECT_EQ(Collapsed(With(kOfLive, {"--by", "jvm"})).size(), 4U);
  std::string minutes = Answer("report", With(kOfLive, {"--by", "minute", "--json"}));
  EXPECT_EQ(JsonAt(minutes, "groups.0.total"), "327");
  EXPECT_EQ(JsonAt(minutes, "groups.1.total"), "257");
  EXPECT_EQ(JsonAt(minutes, "groups.2.total"), "259");
  EXPECT_EQ(JsonAt(minutes, "total"), "259");
}

TEST_F(Memory, GenerationsAreDistinctInEveryMergedRow) {
  std::mt19937 random(6);
  std::map<std::string, std::set<uint64_t>> truth;  // by every name in a stack
  {
    Jvm jvm(folder_, kLive);
    for (int i = 0; i < 40; i++) {
      std::string type = "T" + std::to_string(random() % 3);
      Stack stack;
      for (int depth = 0; depth < 3; depth++) {
        stack.push_back({"C" + std::to_string(random() % 4), "m" + std::to_string(random() % 3)});
      }
      uint64_t generation = random() % 30;
      for (const Frame &frame : stack) {
        truth[frame.holder].insert(generation);
        truth[frame.holder + "." + frame.name].insert(generation);
      }
      for (const std::string &name : {type, std::string("all")}) truth[name].insert(generation);
      jvm.On("t" + std::to_string(i % 2))
          .Level(std::to_string(i), EVENT_LIVE, stack + Frame{type, "", FRAME_CLASS},
                 {8, 1, 0, generation});
    }
  }
  for (const auto &[flags, rows] :
       std::map<Strings, int>{{{"--view", "flat"}, 15},
                              {{"--view", "flat", "--level", "class"}, 7},
                              {{"--view", "sites", "--frames", "1"}, 3},
                              {{"--view", "tree", "--frames", "1"}, 3},
                              {{"--view", "tree", "--by", "thread"}, 0}}) {
    std::string json = Answer("report", With(With(kOfLive, flags), {"--json"}));
    EXPECT_EQ(JsonAt(json, "generations"), std::to_string(truth["all"].size()));
    for (int i = 0; i < rows; i++) {
      std::string row = "rows." + std::to_string(i), name = JsonAt(json, row + ".name");
      EXPECT_EQ(JsonAt(json, row + ".generations"), std::to_string(truth.at(name).size())) << name;
    }
  }
}

TEST_F(Memory, HprofSitesHaveLiveColumnsAndTheirOrder) {
  {
    Jvm jvm(folder_, kLive);
    jvm.Alloc(Calls("A.churn"), "int[]", 9000, 90).Alloc(Calls("A.leak"), "int[]", 500, 5);
    jvm.Level("leak", EVENT_LIVE, New("A.leak"), {400, 4});
  }
  for (const Strings &flags : {Strings{}, kOfLive}) {
    EXPECT_THAT(
        Answer("export", With(flags, {"--format", "hprof-text"})),
        AllOf(HasSubstr("SITES BEGIN (ordered by live bytes)"),
              HasSubstr("    1 100.00% 100.00%       400    4       500     5 300001 int[]\n"
                        "    2  0.00% 100.00%         0    0      9000    90 300002 int[]\n")));
  }
  std::string file = folder_ + "/live.pb.gz";
  Answer("export", With(kOfLive, {"-o", file}));
  EXPECT_THAT(run(Command{.arguments = {"/bin/zcat", file}}).out,
              AllOf(HasSubstr("inuse_space"), HasSubstr("inuse_objects")));
}

TEST_F(Memory, NativeSitesNameWhoAskedForTheMemory) {
  Stack direct = Calls(
                     "a.Main.main a.Cache.grow java.nio.ByteBuffer.allocateDirect "
                     "jdk.internal.misc.Unsafe.allocateMemory0") +
                 Native("Unsafe_AllocateMemory0", FRAME_JVM) + Native("os::malloc", FRAME_JVM) +
                 Native("malloc");
  Stack churn = Stack{Native("start"), Native("worker")} + Native("calloc");
  {
    Jvm jvm(folder_, kNative);
    jvm.Sample(EVENT_NATIVE, direct, {300, 3}).Sample(EVENT_NATIVE, churn, {900'000, 9});
    jvm.Level("1", EVENT_NATIVE_LIVE, direct, {100, 1, 200, 50}).At(10);
    jvm.Level("2", EVENT_NATIVE_LIVE, direct, {10, 1, 10, 10})
        .Level("3", EVENT_NATIVE_LIVE, churn, {0, 0, 7});
    jvm.Sample(EVENT_NATIVE, direct, {10, 1}).At(20);
  }
  EXPECT_EQ(Table(kOfNative).substr(0, Table(kOfNative).find("\n\nWrappers")), R"(
 Share     Bytes     Calls      Live      Peak  Function that allocates, and what leads to it
100.0%   879 KiB         9       0 B       7 B  worker
100.0%   879 KiB         9       0 B       7 B  └ start

 <0.1%     310 B         4     110 B     210 B  Unsafe_AllocateMemory0
 <0.1%     310 B         4     110 B     210 B  └ java.nio.ByteBuffer.allocateDirect
 <0.1%     310 B         4     110 B     210 B    └ a.Cache.grow)");
  EXPECT_THAT(Answer("report", kOfNative),
              AllOf(HasSubstr("Counts    exact\n"), HasSubstr("upper bound")));
  EXPECT_EQ(
      JsonAt(Answer("report", With(kOfNative, {"--json", "--from", "+5s"})), "total_values"),
      R"({"bytes":10,"calls":1,"live-bytes":110,"live-blocks":2,"peak-bytes":217,"resident-bytes":60})");
  EXPECT_THAT(Collapsed({"--value", "live-bytes", "--frames", "2", "--to", "+15s"}),
              ElementsAre("os::malloc;malloc 100"));
  EXPECT_THAT(
      Collapsed(With(kOfNative, {"--value", "calls", "--level", "class", "--exclude", "a.*"})),
      ElementsAre("libc.so.6 9"));
  EXPECT_THAT(Answer("export", With(kOfNative, {"--format", "hprof-text"})),
              ContainsRegex(" 110 +2 +310 +4 300001 malloc\n"));
}

TEST_F(Memory, OnlyWhatIsWhollyExactIsCalledSo) {
  Properties properties = kExact;
  properties["alloc.jvm_flag"] = "-XX:-UseTLAB";
  {
    Jvm jvm(folder_, properties);
    jvm.Alloc(Calls("A.a"), "int[]", 16, 1).At(10);
    jvm.On("late").Sample(EVENT_ALLOC, {Mark("[unknown: not counted]")}, {4096}).At(20);
    jvm.Sample(EVENT_ALLOC, {Mark("[overflow]")}, {32, 2}).At(30).At(40);
    jvm.Set("alloc.exact", "false").Set("alloc.interval_bytes", "524288").At(50);
  }
  const std::map<Strings, std::string> verdicts = {
      {{"--to", "+10s"}, "exact"},
      {{"--to", "+20s", "--thread", "main"}, "exact"},
      {{"--to", "+20s", "--include", "A.a"}, "not exact: 4,096 bytes were not reported by the JVM"},
      {{"--from", "+20s", "--to", "+30s"}, "not exact: some sites did not fit"},
      {{"--from", "+30s"}, "not exact: part of the range was sampled"}};
  for (const auto &[flags, verdict] : verdicts) {
    Strings of_alloc = With(flags, {"--event", "alloc"});
    std::string is_exact = verdict == "exact" ? "true" : "false";
    EXPECT_THAT(Answer("report", of_alloc), HasSubstr("Counts    " + verdict));
    EXPECT_THAT(Answer("info", flags), HasSubstr("counts are " + verdict));
    EXPECT_EQ(JsonAt(Answer("report", With(of_alloc, {"--json"})), "exact"), is_exact);
    EXPECT_EQ(JsonAt(Answer("info", With(flags, {"--json"})), "jvms.0.events.alloc.exact"),
              is_exact);
  }
  EXPECT_THAT(Answer("report", {"--event", "alloc", "--to", "+10s"}),
              HasSubstr("only the creating method"));
  EXPECT_THAT(Answer("report", {"--event", "alloc", "--from", "+40s"}), Not(HasSubstr("exact")));
  EXPECT_THAT(Answer("info"), HasSubstr("the agent set -XX:-UseTLAB"));
}

TEST_F(Memory, PausesHaveWhatWasAllocatedSinceTheOneBefore) {
  {
    Jvm jvm(folder_, kExact);
    jvm.Sample(EVENT_ALLOC, New("A.a"), {300, 3, 1})
        .Sample(EVENT_ALLOC, New("A.b", "B"), {100, 5, 1});
    jvm.At(5).Sample(EVENT_GC, {}, {2 * kMs, 1, 1}).Sample(EVENT_ALLOC, New("A.a"), {10, 1, 2});
    jvm.At(400).At(800).Sample(EVENT_GC, {}, {7 * kMs, 1, 2});
    jvm.At(801).Sample(EVENT_ALLOC, New("A.a"), {20, 1, 2});  // written late
    jvm.Sample(EVENT_ALLOC, New("A.c"), {1, 1, 3}).Sample(EVENT_ALLOC, New("A.c"), {2, 1, 4});
    jvm.At(802).Sample(EVENT_GC, {}, {4 * kMs, 2, 4}).Sample(EVENT_ALLOC, New("A.d"), {9, 1, 5});
  }
  EXPECT_EQ(Table(kOfGc), R"(
  Pause  Time           Length   Allocated       Objects  Top sites since the pause before
      1  03:00:05.000  2.00 ms       400 B             8   75% int[] in A.a
                                                           25% B in A.b
      2  03:13:20.000  7.00 ms        30 B             2  100% int[] in A.a
    3-4  03:13:22.000  4.00 ms         3 B             2  100% int[] in A.c
    end  03:13:23.000        -         9 B             1  100% int[] in A.d

A row of several pauses has their sum: they came too fast to be kept apart.
)");
  EXPECT_THAT(Answer("report", kOfGc),
              AllOf(HasSubstr("4 pauses, 13.0 ms"), HasSubstr("longest 7.00 ms (pause 2)")));
  std::string json = Answer("report", With(kOfGc, {"--json", "--from", "+799s", "--to", "+801s"}));
  EXPECT_EQ(JsonAt(json, "total_values"), R"({"ns":7000000,"pauses":1})");
  EXPECT_EQ(JsonAt(json, "rows.0.sites"),
            R"([{"class":"int[]","creator":"A.a","bytes":30,"objects":2}])");
  EXPECT_EQ(JsonAt(json, "rows.0.exact"), "true");
  EXPECT_EQ(JsonAt(json, "rows.1"), "absent");
  EXPECT_EQ(JsonAt(Answer("report", With(kOfGc, {"--json", "--include", "A.b"})), "rows.0.bytes"),
            "100");

  std::string copy = scratch_folder() + "/copy";
  Answer("save", {"-o", copy, "--from", "+700s"});
  folder_ = copy;
  EXPECT_THAT(Table(kOfGc), ContainsRegex("2  03:13:20.000  7.00 ms +>20 B"));
  EXPECT_EQ(JsonAt(Answer("report", With(kOfGc, {"--json"})), "rows.0.exact"), "false");
}

TEST_F(Memory, ManyPausesAreShortenedAndEstimatesMarked) {
  {
    Jvm jvm(folder_, {{"gc.enabled", "1"}});
    for (uint64_t number = 1; number <= 500; number++) {
      jvm.At(2 * number).Sample(EVENT_ALLOC, New("A.a"), {number, 1, number});
      jvm.Sample(EVENT_GC, {}, {number == 77 ? 900 * kMs : kMs, 1, number});
    }
  }
  std::string table = Table(kOfGc);
  EXPECT_THAT(table, AllOf(ContainsRegex("77  03:02:34.000   900 ms +~77 B +~1 "),
                           ContainsRegex("500  03:16:40.000"), HasSubstr("Not shown: 450 pauses"),
                           HasSubstr("~ An estimate")));
  EXPECT_GT(split(Table(With(kOfGc, {"--cutoff", "0"})), '\n').size(), 500U);
  std::string json = Answer("report", With(kOfGc, {"--json"}));
  EXPECT_EQ(JsonAt(json, "exact"), "false");
  EXPECT_EQ(JsonAt(json, "rows.499.bytes"), "500");
}

TEST_F(Memory, CountersAreHistogramsUnderTheirTitles) {
  auto thrown = [](const std::string &type, const std::string &site) {
    return Stack{Label("Exceptions created"), {type, "", FRAME_CLASS}, Calls(site)[0]};
  };
  Jvm(folder_, {{"counters.enabled", "1"}})
      .Sample(EVENT_COUNTER, {Label("Classes loaded"), Label("bootstrap")}, {90'000})
      .Sample(EVENT_COUNTER, thrown("a.Rare", "A.a"), {1})
      .Sample(EVENT_COUNTER, thrown("a.Common", "A.a"), {3})
      .Sample(EVENT_COUNTER, thrown("a.Common", "B.b"), {6});
  EXPECT_EQ(Table({"--event", "counters"}), R"(
 Share     Count  Exceptions created
 90.0%         9  a.Common
 60.0%         6  ├ B.b
 30.0%         3  └ A.a
 10.0%         1  a.Rare
 10.0%         1  └ A.a
100.0%        10  Total

 Share     Count  Classes loaded
100.0%    90,000  bootstrap
100.0%    90,000  Total
)");
  EXPECT_EQ(JsonAt(Answer("report", {"--event", "counters", "--json"}), "rows.1.total_percent"),
            "90.0");
  EXPECT_THAT(Collapsed({"--event", "counters", "--level", "class", "--exclude", "A.*"}),
              ElementsAre("Classes loaded;bootstrap 90000", "Exceptions created;a.Common;B 6"));
}

TEST_F(Memory, WhatWasNotRecordedNamesItsOption) {
  Jvm(folder_, {{"gc.enabled", "1"},
                {"cpu.interval_ns", ""},
                {"alloc.interval_bytes", ""},
                {"note.counters", "No room."}})
      .Sample(EVENT_GC, {}, {kMs, 1, 1})
      .Count("cost.hook_ns", 5000);
  const std::map<Strings, std::string> refusals = {
      {{}, "option cpu=10ms"},
      {kOfLive, "'dunlin run --live'"},
      {{"--value", "live-bytes"}, "'dunlin run --nativemem'"},
      {{"--event", "counters"}, "No room."}};
  for (const auto &[flags, message] : refusals) {
    Outcome outcome = Ask("report", flags);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_THAT(Ask("export", With(kOfLive, {"--format", "hprof-text"})).err, HasSubstr("--live"));
  EXPECT_EQ(Ask("export", With(kOfGc, {"--format", "collapsed"})).status, 2);
  EXPECT_THAT(Ask("top", kOfLive).err, HasSubstr("dunlin report DIR --event live"));
  EXPECT_THAT(Answer("report", kOfGc), HasSubstr("the alloc option would add"));
  EXPECT_EQ(JsonAt(Answer("info", {"--json"}), "jvms.0.cost.total_ns"), "5000");
}

// Made on JDK 25 with alloc=exact, live, nativemem=exact and counters: never rewrite it. In each of
// five rounds the program kept 2,000 byte[1000], a direct buffer of 1 MiB and 50 Inflaters, dropped
// 20,000 long[100], and failed to parse 30 numbers.
TEST_F(Memory, AVersion1RecordingReadsAsItWasWritten) {
  folder_ = KeptRecording("memory/1b9f911465cade9a-000001.dunlin");
  EXPECT_THAT(
      Collapsed({"--value", "objects", "--include", "Shop.churn", "--include", "Shop.leak"}),
      ElementsAre("Shop.churn;long[] 100000", "Shop.leak;byte[] 10000"));
  EXPECT_THAT(Collapsed(With(kOfLive, {"--include", "Shop.leak"})),
              ElementsAre("Shop.main;Shop.leak;byte[] 6822348"));
  EXPECT_THAT(Rows({"--value", "live-bytes", "--cutoff", "50%"}),
              ElementsAre("jdk.internal.misc.Unsafe.allocateMemory0 5242880",
                          ".java.nio.ByteBuffer.allocateDirect 5242880", "..Shop.direct 5242880"));
  EXPECT_THAT(Collapsed({"--event", "counters", "--include", "Exceptions*", "--level", "package"}),
              ElementsAre("Exceptions created;java.lang.NumberFormatException;java.lang 150"));
  std::string pauses = Answer("report", With(kOfGc, {"--json"}));
  EXPECT_EQ(JsonAt(pauses, "total_values"), R"({"ns":29053163,"pauses":5})");
  EXPECT_EQ(JsonAt(pauses, "rows.0.sites.1"),
            R"({"class":"byte[]","creator":"Shop.leak","bytes":2032000,"objects":2000})");
  EXPECT_EQ(JsonAt(pauses, "inexact.missed_bytes"), "176");
  EXPECT_THAT(Answer("info"), HasSubstr("83.6 MiB of memory, from 47.2 MiB"));
}

}  // namespace
