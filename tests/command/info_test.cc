// `info`, and what every command says of a recording that is incomplete.
#include <filesystem>

#include "tests/command/fixture.h"

namespace {

using Info = CommandTest;

TEST_F(Info, ShowsSettingsTotalsCostAndLosses) {
  Jvm(folder_, {{"walker", "dunlin"},
                {"depth", "2048"},
                {"memory.limit_bytes", "67108864"},
                {"label.env", "prod"},
                {"note.engine", "perf is forbidden here"}})
      .Cpu(Calls("A.a"), 1200)
      .Alloc(Calls("A.a"), "int[]", 3 << 20, 7)
      .Count("process.cpu_ns", 12'060'000'000)
      .Count("cost.handler_ns", 30'000'000)
      .Count("cost.callback_ns", 20'000'000)
      .Count("cost.thread_ns", 10'000'000)
      .Count("memory.bytes", 2 << 20)
      .Count("memory.peak_bytes", 3 << 20)
      .Count("cpu.stacks", 1000)
      .Count("cpu.broken_stacks", 3)
      .Count("lost.buffers_full", 17)
      .Count("lost.sites_full", 0);
  std::string text = Answer("info");
  for (const char *line :
       {"shop, pid 41 on till", "2026-03-01 03:00:00 to 03:00:01 UTC (1.00 s); ended cleanly",
        "env:prod", "1,200 samples, 12.0 s; sampled every 10.0 ms",
        "3.00 MiB, 7 objects; sampled every 512 KiB", "Engine       perf",
        "dunlin, up to 2,048 frames; 3 of 1,000 CPU stacks did not reach the root",
        "60.0 ms, 0.50% of the program's 12.0 s of CPU",
        "peak of 3.00 MiB, of the 64.0 MiB allowed", "17 buffers_full", "perf is forbidden here"}) {
    EXPECT_THAT(text, HasSubstr(line));
  }
  EXPECT_THAT(text, Not(HasSubstr("sites_full")));
  EXPECT_THAT(Answer("report"), HasSubstr("some data was lost"));

  std::string json = Answer("info", {"--json"});
  EXPECT_EQ(JsonAt(json, "from"), "2026-03-01T03:00:00.000+00:00");
  EXPECT_EQ(JsonAt(json, "disk_bytes"),
            std::to_string(std::filesystem::file_size(files_in(folder_).at(0))));
  EXPECT_EQ(JsonAt(json, "jvms.0.cost.total_ns"), "60000000");
  EXPECT_EQ(JsonAt(json, "jvms.0.cost.percent"), "0.5");
  EXPECT_EQ(JsonAt(json, "jvms.0.events.alloc.total"), R"({"bytes":3145728,"objects":7})");
  EXPECT_EQ(JsonAt(json, "jvms.0.lost.buffers_full"), "17");
  EXPECT_EQ(JsonAt(json, "damage"), "[]");
}

TEST_F(Info, ShowsHowCallsWereTimedAndWhatWasLeftOut) {
  auto properties = Timing("both");
  properties["time.patterns"] = "a.*\n!a.B.*";
  properties.insert({{"time.stamps", "cycle counter"},
                     {"note.time.unmatched", "b.* matches nothing."},
                     {"time.skipped.native", "it is native\nA.a\nA.b\nA.c\nA.d"},
                     {"time.skipped.native.1", "it is native\nA.e\nA.f\x1b"}});
  Jvm jvm(folder_, properties);
  jvm.Time(Calls("a.A.f"), {.calls = 1000, .ns = 3000, .cpu_ns = 2000, .gc_ns = 1000});
  for (auto [name, value] : std::map<const char *, uint64_t>{{"time.skipped.native", 9},
                                                             {"time.skipped.hidden", 0},
                                                             {"time.classes", 2},
                                                             {"time.methods", 12},
                                                             {"time.inner_ps", 9500},
                                                             {"time.outer_ps", 14'000},
                                                             {"time.repaired_exits", 3},
                                                             {"time.peak_depth", 40},
                                                             {"time.context_lookups", 1000},
                                                             {"time.context_misses", 5},
                                                             {"time.stack_lookups", 50},
                                                             {"time.stack_misses", 1},
                                                             {"cost.probe_ns", 23'500},
                                                             {"lost.time_stacks", 4}}) {
    jvm.Count(name, value);
  }
  jvm.At(1);
  std::string text = Answer("info");
  for (const char *line :
       {"1,000 calls, 4.00 µs with 1.00 µs in GC pauses, 2.00 µs of CPU\n",
        "a.*, !a.B.*; 12 methods in 2 classes", "from the cycle counter, and each thread's CPU",
        "23.5 ns a call", "peak depth 40; 3 repaired exits", "99.50% in the frame tables, 98.00%",
        "9: it is native\n", " A.e\n", "and 4 more; see --all", "b.* matches nothing.",
        "probes 23.5 µs", "4 time_stacks: calls that are counted, but not timed"}) {
    EXPECT_THAT(text, HasSubstr(line));
  }
  EXPECT_THAT(text, Not(testing::ContainsRegex("A\\.f|hidden")));
  EXPECT_THAT(Answer("info", {"--all"}), testing::ContainsRegex("A.f.u001b\n +and 3 more, which"));
  std::string json = Answer("info", {"--json"});
  EXPECT_EQ(JsonAt(json, "jvms.0.timing.skipped"),
            R"([{"kind":"native","reason":"it is native","count":9,)"
            R"("names":["A.a","A.b","A.c","A.d","A.e","A.f\u001B"]}])");
  EXPECT_EQ(JsonAt(json, "jvms.0.timing.context_hit_percent"), "99.5");
  EXPECT_EQ(JsonAt(json, "jvms.0.cost.total_ns"), "23500");

  jvm.Set("time.enabled", "0").Set("time.patterns", "").At(4000).At(4001);
  json = Answer("info", {"--json"});
  EXPECT_EQ(JsonAt(json, "jvms.0.timing.enabled"), "false");
  EXPECT_EQ(JsonAt(json, "jvms.0.timing.patterns"), R"(["a.*","!a.B.*"])");
  EXPECT_THAT(Answer("info"), HasSubstr("of CPU; then turned off"));
}

TEST_F(Info, WhatWasNotRecordedNamesItsOptionOrTheAgentsReason) {
  Jvm(folder_, {{"cpu.interval_ns", ""}}).Alloc(Calls("A.a"), "int[]", 64, 1);
  Jvm(folder_, {{"pid", "8"}, {"alloc.interval_bytes", ""}, {"note.alloc", "it needs JDK 11"}})
      .Cpu(Calls("A.a"), 1);
  const std::pair<Strings, const char *> cases[] = {
      {{"--jvm", "41", "--event", "cpu"}, "the agent option cpu=10ms"},
      {{"--jvm", "8", "--view", "sites"}, "it needs JDK 11"},
      {{"--event", "wall"}, "the agent option wall=20ms"},
  };
  for (const auto &[flags, message] : cases) {
    Outcome outcome = Ask("report", flags);
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_THAT(Collapsed({"--jvm", "41"}), ElementsAre("A.a;int[] 64"));
}

TEST_F(Info, AMissingOrEmptyFolderFails) {
  EXPECT_THAT(Ask("info").err, HasSubstr("holds no recording"));
  folder_ += "/missing";
  Outcome outcome = Ask("info");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("missing: No such file"));
}

class Damage : public CommandTest {
 protected:
  // Three segments, of which the first has three blocks.
  void SetUp() override {
    {
      Jvm jvm(folder_);
      jvm.Cpu(Calls("A.a"), 1).At(1).Cpu(Calls("A.a"), 2).At(2).Cpu(Calls("A.a"), 4).At(kDay);
      jvm.Cpu(Calls("A.a"), 8).At(2 * kDay).Cpu(Calls("A.a"), 16);
    }
    segments_ = files_in(folder_);
    ASSERT_EQ(segments_.size(), 3U);
  }

  void ExpectPartial(const std::string &intact, const std::string &warning) {
    Outcome outcome = Ask("export", {"--format", "collapsed"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.out, intact);
    EXPECT_THAT(outcome.warnings(), ElementsAre(HasSubstr(warning)));
    EXPECT_THAT(JsonAt(Answer("info", {"--json"}), "damage.0.message"), HasSubstr(warning));
    EXPECT_THAT(Answer("report"), HasSubstr("some data was damaged"));
  }

  static constexpr uint64_t kDay = 86'400;
  Strings segments_;
};

TEST_F(Damage, ATornEndLosesOnlyItsLastBlock) {
  std::filesystem::resize_file(segments_[0], std::filesystem::file_size(segments_[0]) - 5);
  ExpectPartial("A.a 27\n", "its last block is torn");
}

TEST_F(Damage, AFlippedBitLosesOnlyItsBlock) {
  std::string bytes = read_file(segments_[0]);
  bytes[bytes.size() - 3] ^= 1;
  write_file(segments_[0], bytes);
  ExpectPartial("A.a 27\n", segments_[0] + " is damaged: skipped");
}

TEST_F(Damage, AMissingSegmentIsNoticed) {
  std::filesystem::remove(segments_[1]);
  ExpectPartial("A.a 23\n", "1 segment missing");
}

TEST_F(Damage, AnUnreadableSegmentFailsOnlyWhenNothingElseIsLeft) {
  write_file(segments_[1], std::string(500, 'x'));
  ExpectPartial("A.a 23\n", segments_[1]);
  folder_ = segments_[1];
  EXPECT_EQ(Ask("report").status, 1);
}

TEST_F(Damage, PruningIsNoDamageAndRunningTotalsSurviveIt) {
  std::filesystem::remove(segments_[0]);
  Outcome outcome = Ask("info", {"--json"});
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(JsonAt(outcome.out, "from"), "2026-03-02T03:00:00.000+00:00");
  EXPECT_EQ(JsonAt(outcome.out, "jvms.0.events.cpu.total.samples"), "31");
  EXPECT_EQ(JsonAt(outcome.out, "jvms.0.events.cpu.selected.samples"), "24");
}

}  // namespace
