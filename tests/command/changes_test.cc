// What the commands say when settings changed, or recording stopped and started.
#include "tests/command/fixture.h"

namespace {

using Changes = CommandTest;

TEST_F(Changes, SharesAreOfTimeWhenTheIntervalChanged) {
  Jvm(folder_)
      .Cpu(Calls("A.early"), 300)
      .At(10)
      .Set("cpu.interval_ns", "1000000")
      .Cpu(Calls("A.late"), 1000)
      .At(20);
  EXPECT_THAT(Rows(), ElementsAre("A.early 3000000000 3000000000", "A.late 1000000000 1000000000"));
  std::string text = Answer("report");
  EXPECT_THAT(text, HasSubstr("1.00 ms to 10.0 ms, so shares are of time"));
  EXPECT_THAT(text, HasSubstr("75.0%"));
  EXPECT_THAT(text, HasSubstr("noted 1 change in this range"));
  EXPECT_THAT(Collapsed(), ElementsAre("A.early 3000000000", "A.late 1000000000"));
  EXPECT_THAT(Ask("export", {"--format", "collapsed"}).err, HasSubstr("values are nanoseconds"));

  EXPECT_THAT(Collapsed({"--value", "samples"}), ElementsAre("A.early 300", "A.late 1000"));
  EXPECT_THAT(Answer("report", {"--value", "samples"}), HasSubstr("skews shares"));
  EXPECT_THAT(Answer("report", {"--to", "+10s"}), HasSubstr("Interval  10.0 ms\n"));
  EXPECT_THAT(Answer("report", {"--from", "+10s"}), HasSubstr("Interval  1.00 ms\n"));
  EXPECT_THAT(Collapsed({"--from", "+10s"}), ElementsAre("A.late 1000"));
}

TEST_F(Changes, AChangeThatWasUndoneStillCounts) {
  Jvm(folder_)
      .At(1)
      .Set("cpu.interval_ns", "1000000")
      .At(2)
      .Set("cpu.interval_ns", "10000000")
      .Cpu(Calls("A.a"), 1);
  std::string json = Answer("report", {"--json"});
  EXPECT_EQ(JsonAt(json, "value"), "ns");
  EXPECT_EQ(JsonAt(json, "interval"), "1000000");
  EXPECT_EQ(JsonAt(json, "longest_interval"), "10000000");
}

TEST_F(Changes, TheTimeThatASourceWasOffIsTold) {
  Jvm(folder_).Cpu(Calls("A.a"), 5).At(10).Set("cpu.interval_ns", "0").At(39);
  EXPECT_THAT(Answer("report"), HasSubstr("cpu sampling was off for 30.0 s of this range"));
  EXPECT_THAT(Collapsed(), ElementsAre("A.a 5"));
  EXPECT_EQ(JsonAt(Answer("report", {"--json", "--to", "+15s"}), "off_ns"), "5000000000");
  EXPECT_THAT(Answer("report", {"--event", "alloc"}), Not(HasSubstr("was off")));
  EXPECT_THAT(Answer("info"), HasSubstr("5 samples, 50.0 ms; then turned off"));
}

TEST_F(Changes, AnIntervalOfZeroIsOff) {
  Jvm(folder_, {{"cpu.interval_ns", "0"}}).Alloc(Calls("A.a"), "int[]", 64, 1);
  EXPECT_THAT(Collapsed(), ElementsAre("A.a;int[] 64"));
  EXPECT_EQ(JsonAt(Answer("info", {"--json"}), "jvms.0.events.cpu.recorded"), "false");
}

TEST_F(Changes, InfoListsNotesAndTheBudget) {
  {
    Jvm jvm(folder_);
    jvm.At(1).Set("budget.percent", "0.5").Count("budget.stretch", 4);
    for (int second = 2; second <= 22; second++) jvm.At(second).Set("x", "\x1b[2J");
  }
  std::string text = Answer("info");
  EXPECT_THAT(text, HasSubstr("0.5% of CPU; the intervals are stretched 4 times"));
  EXPECT_THAT(text, HasSubstr("2 earlier notes"));
  EXPECT_THAT(text, HasSubstr("2026-03-01T03:00:22.000+00:00  x=\\u001b[2J\n"));
  EXPECT_THAT(Answer("info", {"--all"}), HasSubstr("03:00:01.000+00:00  budget.percent=0.5\n"));
  std::string json = Answer("info", {"--json", "--to", "+2s"});
  EXPECT_EQ(JsonAt(json, "jvms.0.budget"), R"({"percent":0.5,"stretch":4})");
  EXPECT_EQ(
      JsonAt(json, "jvms.0.timeline"),
      R"([{"time":"2026-03-01T03:00:01.000+00:00","time_ms":1772334001000,"text":"budget.percent=0.5"}])");
}

TEST_F(Changes, AThousandRunsOfOneJvmFitOnAScreen) {
  for (uint64_t run = 0; run < 1000; run++) {
    Jvm(folder_, {}, 3 * run).Cpu(Calls("A.a"), 1).Count("lost.buffers_full", run < 7);
  }
  std::string report = Answer("report");
  EXPECT_THAT(report, HasSubstr("CPU of shop (pid 41, 1,000 runs)"));
  EXPECT_EQ(JsonAt(Answer("report", {"--json"}), "gaps_ns"), std::to_string(1998 * kSecond));
  EXPECT_THAT(report, HasSubstr("nothing was recorded for 33m 18s"));
  std::string info = Answer("info");
  EXPECT_LT(split(info, '\n').size(), 30U);
  EXPECT_THAT(info, testing::ContainsRegex("9.80 s .* 7  980 runs together"));
}

}  // namespace
