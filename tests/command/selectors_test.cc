#include <filesystem>

#include "tests/command/fixture.h"

namespace {

class Selectors : public CommandTest {
 protected:
  void SetUp() override {
    Jvm shop(folder_, {{"label.env", "prod"}, {"label.zone", "a"}});
    shop.Cpu(Calls("Main.main com.shop.Cart.total"), 1);
    shop.At(600).On("http-1").Cpu(Calls("Pool.run com.shop.Cart.total"), 2);
    shop.At(1200).On("http-2").Cpu(Calls("Pool.run Log.write"), 4);
    Jvm(folder_,
        {{"pid", "42"}, {"service", "billing"}, {"cpu.engine", "timer"}, {"label.env", "prod"}})
        .Cpu(Calls("Main.main"), 8);
  }

  int Total(Strings flags) {
    flags.emplace_back("--json");
    return std::stoi(JsonAt(Answer("report", flags), "total"));
  }
};

TEST_F(Selectors, RangesIncludeTheirStartButNotTheirEnd) {
  EXPECT_EQ(Total({}), 15);
  EXPECT_EQ(Total({"--from", "03:10"}), 6);
  EXPECT_EQ(Total({"--to", "03:10"}), 9);
  EXPECT_EQ(Total({"--from", "2026-03-01T04:10+01:00", "--to=2026-03-01 03:20:00"}), 2);
  EXPECT_EQ(Total({"--from", "-5m"}), 4);
  EXPECT_EQ(Total({"--last", "11m"}), 6);
  EXPECT_EQ(Total({"--last", "10m", "--to", "03:15"}), 2);
  EXPECT_EQ(Total({"--last", "1m", "--service", "billing"}), 8);
  EXPECT_THAT(Answer("report", {"--from", "03:10", "--to", "03:15"}),
              HasSubstr("2026-03-01 03:10:00 to 03:15:00 UTC (5m 00s)"));
}

TEST_F(Selectors, ARangeMayFollowTheFolderUnlessThatIsItsName) {
  std::string plain = folder_;
  folder_ = plain + "@03:05..03:15";
  EXPECT_EQ(Total({}), 2);
  folder_ = plain + "@-5m..";
  EXPECT_EQ(Total({}), 4);
  std::filesystem::rename(plain, folder_);
  EXPECT_EQ(Total({}), 15);
}

TEST_F(Selectors, TimesAreLocalAndTheReportNamesTheZone) {
  Outcome outcome = run(Command{.arguments = {DunlinPath(), "report", folder_, "--from", "08:50"},
                                .environment = {"TZ=IST-5:30"}});
  EXPECT_THAT(outcome.out, HasSubstr("2026-03-01 08:50:00 to 08:50:01 +05:30 IST"));
  EXPECT_THAT(outcome.out, HasSubstr("Total     4 samples"));
}

TEST_F(Selectors, AnEmptySelectionSaysWhy) {
  EXPECT_THAT(Ask("report", {"--from", "2027-01-01"}).err,
              HasSubstr("which covers 2026-03-01 03:00:00"));
  EXPECT_EQ(Total({"--to", "2020-01-01"}), 0);
  EXPECT_THAT(Ask("report", {"--include", "shop"}).err, HasSubstr("no samples match"));
  Outcome outcome = Ask("report", {"--jvm", "7"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("no JVM matches"));
}

TEST_F(Selectors, ChooseThreadsAndRuns) {
  EXPECT_EQ(Total({"--thread", "http-*"}), 6);
  EXPECT_EQ(Total({"--thread", "main", "--thread", "102"}), 13);
  EXPECT_EQ(Total({"--jvm", "42"}), 8);
  std::string id = JsonAt(Answer("info", {"--json", "--jvm", "41"}), "jvms.0.id");
  EXPECT_EQ(Total({"--jvm", id.substr(0, 8)}), 7);
  EXPECT_EQ(Total({"--service", "sh*"}), 7);
  EXPECT_EQ(Total({"--label", "env:prod"}), 15);
  EXPECT_EQ(Total({"--label", "env:prod", "--label", "zone=*"}), 7);
}

TEST_F(Selectors, KeepOrDropWholeStacksByAnyFrameAtAnyLevel) {
  EXPECT_EQ(Total({"--include", "com.shop.*"}), 3);
  EXPECT_EQ(Total({"--include", "com.shop.Cart"}), 3);
  EXPECT_EQ(Total({"--include", "Log.*", "--include", "Main.main"}), 13);
  EXPECT_EQ(Total({"--exclude", "*.total"}), 12);
  EXPECT_EQ(Total({"--include", "Cart*"}), 3);
  EXPECT_EQ(Total({"--include", "Cart.total"}), 3);
  EXPECT_THAT(Collapsed({"--include", "Pool.run", "--exclude", "Log*", "--level", "class",
                         "--frames", "1"}),
              ElementsAre("com.shop.Cart 2"));
}

TEST_F(Selectors, GroupsAreRootFramesInExportsAndSectionsInReports) {
  EXPECT_THAT(Collapsed({"--by", "thread", "--frames", "1"}),
              ElementsAre("http-1;com.shop.Cart.total 2", "http-2;Log.write 4", "main;Main.main 8",
                          "main;com.shop.Cart.total 1"));
  std::string by_minute = Answer("report", {"--by", "minute", "--json"});
  EXPECT_EQ(JsonAt(by_minute, "groups.1.name"), "2026-03-01T03:10+00:00");
  EXPECT_EQ(JsonAt(by_minute, "groups.2.total"), "4");
  std::string by_jvm = Answer("report", {"--by", "jvm"});
  EXPECT_THAT(by_jvm, testing::ContainsRegex("JVM billing .pid 42, run [0-9a-f]{8}.: 8 samples"));
  EXPECT_THAT(by_jvm, testing::AnyOf(HasSubstr("perf and timer"), HasSubstr("timer and perf")));
  EXPECT_THAT(Answer("report", {"--by", "thread", "--cutoff", "20%"}),
              HasSubstr("Not shown: 1 thread and 3 rows under 20%, together 20.0%"));
}

TEST_F(Selectors, InfoTakesThemAllAndSaysWhichChangeNothing) {
  Outcome outcome =
      Ask("info", {"--json", "--thread", "http-*", "--from", "03:15", "--level", "class"});
  EXPECT_EQ(JsonAt(outcome.out, "jvms.0.events.cpu.selected.samples"), "4");
  EXPECT_THAT(outcome.warnings(), ElementsAre(HasSubstr("--level changes nothing")));
}

TEST_F(Selectors, BadUsageNamesItsCause) {
  const std::pair<Strings, const char *> cases[] = {
      {{"--veiw", "tree"}, "did you mean --view?"},
      {{"--view", "tre"}, "try --view tree"},
      {{"--view"}, "--view needs a value"},
      {{"--json=yes"}, "takes no value"},
      {{"--last", "15"}, "try --last 15m"},
      {{"--cutoff", "0.1"}, "a fraction or a percentage"},
      {{"--cutoff", "nan%"}, "from 0 to 100%"},
      {{"--from", "01/02/2026"}, "expected a time"},
      {{"--from", "03:15", "--to", "03:05"}, "before it starts"},
      {{"--from", "03:05", "--last", "1m"}, "give one of them"},
      {{"--event", "cpu", "--value", "bytes"}, "try --value samples or --value ns"},
      {{"--view", "sites", "--event", "cpu"}, "only --event alloc"},
      {{"--level", "class", "--lines"}, "needs --level method"},
      {{"second"}, "takes one recording"},
  };
  for (const auto &[flags, message] : cases) {
    Outcome outcome = Ask("report", flags);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
