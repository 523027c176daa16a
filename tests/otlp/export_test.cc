// `dunlin export --format otlp`, as the Collector's library reads it.
#include "tests/command/fixture.h"
#include "tests/otlp/decoded.h"

namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::StartsWith;

class OtlpExport : public CommandTest {
 protected:
  Decoded Export(const Strings &flags = {}) const {
    return Decode("otlp", {Answer("export", With({"--format", "otlp"}, flags))});
  }

  // Those of the JVM with this attribute.
  static Decoded Only(const Decoded &all, const std::string &attribute) {
    Decoded chosen;
    for (const DecodedResource &resource : all) {
      if (testing::Value(resource.attributes, Contains(attribute))) chosen.push_back(resource);
    }
    return chosen;
  }

  void RecordTwoJvms() const {
    Jvm(folder_, {{"label.env", "prod"}})
        .Cpu(Calls("a.A.main a.B.run"), 3)
        .Alloc(Calls("a.A.main"), "byte[]", 4096, 2)
        .At(9)
        .On("worker")
        .Cpu(Calls("a.A.main"), 5);
    Jvm(folder_, {{"service", "bank"}, {"pid", "42"}, {"lock.enabled", "1"}}, 100)
        .Cpu(Calls("a.A.main a.B.run"), 7)
        .Sample(EVENT_LOCK, Calls("a.A.main"), {700, 3});
  }
};

TEST_F(OtlpExport, GivesEachJvmAResourceWithItsOwnTimeAndTotals) {
  RecordTwoJvms();
  Decoded all = Export(), shop = Only(all, "service.name=shop"), bank = Only(all, "process.pid:42");
  ASSERT_EQ(all.size(), 2);
  EXPECT_THAT(
      shop.at(0).attributes,
      ElementsAre("service.name=shop", testing::MatchesRegex("service.instance.id=[0-9a-f]{16}"),
                  "process.pid:41", "host.name=till", "env=prod"));
  EXPECT_EQ(TotalsOf(shop), (Sums{{"samples/count", 8},
                                  {"cpu/nanoseconds", 8 * kInterval},
                                  {"alloc_space/bytes", 4096},
                                  {"alloc_objects/count", 2}}));
  EXPECT_EQ(StacksOf(shop, "samples/count"), (Sums{{"a.A.main", 5}, {"a.A.main;a.B.run", 3}}));
  EXPECT_EQ(TotalsOf(bank), (Sums{{"samples/count", 7},
                                  {"cpu/nanoseconds", 7 * kInterval},
                                  {"delay/nanoseconds", 700},
                                  {"contentions/count", 3}}));
  const DecodedProfile &first = bank.at(0).profiles.at(0);
  EXPECT_EQ(first.type, "samples/count");
  EXPECT_EQ(first.period_type, "cpu/nanoseconds");
  EXPECT_EQ(first.period, kInterval);
  EXPECT_EQ(first.time_ns, kStart + 100 * kSecond);
  EXPECT_NEAR(first.duration_ns, kSecond, kInterval);
}

TEST_F(OtlpExport, TakesTheSelectors) {
  RecordTwoJvms();
  EXPECT_EQ(TotalsOf(Export({"--event", "lock"})),
            (Sums{{"delay/nanoseconds", 700}, {"contentions/count", 3}}));
  for (const Strings &flags : {Strings{"--service", "bank"}, {"--last", "20s"}}) {
    Decoded chosen = Export(flags);
    ASSERT_EQ(chosen.size(), 1);
    EXPECT_THAT(chosen[0].attributes, Contains("service.name=bank"));
  }
  EXPECT_EQ(TotalsOf(Export({"--thread", "worker"}))["samples/count"], 5);
  EXPECT_EQ(TotalsOf(Export({"--exclude", "a.B.*"}))["samples/count"], 5);
  EXPECT_EQ(StacksOf(Export({"--frames", "1", "--level", "class"}), "samples/count"),
            (Sums{{"a.A", 5}, {"a.B", 10}}));
  EXPECT_EQ(Export({"--value", "ns"}).at(0).profiles.at(0).type, "cpu/nanoseconds");
  const Strings cut = {"--label", "env:prod", "--cutoff", "50%"};
  EXPECT_EQ(TotalsOf(Export(cut))["samples/count"], 5);
  EXPECT_THAT(Ask("export", With({"--format", "otlp"}, cut)).err, HasSubstr("left out 37.5%"));
}

TEST_F(OtlpExport, TellsThreadsLinesAndKindsOfFrame) {
  Jvm(folder_).On("worker").Cpu(
      {{"[truncated]", "", FRAME_MARK}, {"a.A", "main", FRAME_C2, 12}, {"", "read", FRAME_NATIVE}},
      1);
  DecodedSample sample = Export({"--by", "thread", "--lines"}).at(0).profiles.at(0).samples.at(0);
  EXPECT_EQ(sample.attributes, "thread.name=worker");
  EXPECT_THAT(sample.frames,
              ElementsAre("worker", "[truncated]", "a.A.main|Source.java:12|profile.frame.type=jvm",
                          "read|:0|profile.frame.type=native"));
}

TEST_F(OtlpExport, KeepsHostileNamesAsTextAndLabelsFromPosingAsFacts) {
  Jvm(folder_, {{"service", "a\nb\xff"},
                {"label.service.name", "x"},
                {"label.host_name", "y"},
                {"label.__delta__", "true"},
                {"label.区\t", "\x1b[2J"}})
      .Cpu({{"漢𝒳", std::string("a\0\n", 3)}}, 1);
  Decoded all = Export();
  EXPECT_THAT(all.at(0).attributes, IsSupersetOf({"label.service.name=x", "label.host_name=y",
                                                  "label.__delta__=true", "区\\u0009=\\u001b[2J"}));
  EXPECT_THAT(all.at(0).attributes.at(0), StartsWith("service.name=a\\u000ab"));
  EXPECT_EQ(StacksOf(all, "samples/count"), (Sums{{"漢𝒳.a\\u0000\\u000a", 1}}));
}

// Pyroscope takes the time to be the samples times the period.
TEST_F(OtlpExport, GivesTheMeanOfAnIntervalThatVaries) {
  Jvm(folder_)
      .Cpu(Calls("a.A.main"), 3)
      .At(5)
      .Set("cpu.interval_ns", std::to_string(5 * kInterval))
      .Cpu(Calls("a.A.main"), 1);
  Decoded all = Export({"--event", "cpu"});
  EXPECT_EQ(TotalsOf(all), (Sums{{"samples/count", 4}, {"cpu/nanoseconds", 8 * kInterval}}));
  for (const DecodedProfile &profile : all.at(0).profiles) EXPECT_EQ(profile.period, 2 * kInterval);
}

TEST_F(OtlpExport, PassesOverAJvmThatLacksWhatIsAskedFor) {
  Jvm(folder_, Timing()).Time(Calls("a.A.main"), {1, 50}).Cpu(Calls("a.A.main"), 1);
  std::map<std::string, std::string> properties = Timing("both");
  properties.insert({{"span.enabled", "1"}, {"pid", "42"}});
  Jvm(folder_, properties)
      .Time(Calls("a.A.main"), {2, 90, 70})
      .In(1)
      .Cpu(Calls("a.A.main"), 4)
      .At(2)
      .Span({1, {"a.A", "main"}, 2 * kSecond});
  EXPECT_EQ(TotalsOf(Export({"--event", "time", "--value", "cpu-ns"}))["timed_cpu/nanoseconds"],
            70);
  EXPECT_EQ(TotalsOf(Export({"--span", "a.A.main"}))["samples/count"], 4);
}

TEST_F(OtlpExport, HasTheStacksOfPprofForEveryEventOfRealRecordings) {
  const std::vector<Strings> cases = {
      {"requests", "cpu", ""},    {"requests", "wall", "wall_"}, {"requests", "lock", ""},
      {"requests", "span", ""},   {"requests", "stalls", ""},    {"memory", "alloc", ""},
      {"memory", "live", ""},     {"memory", "gc", ""},          {"memory", "nativemem", "native_"},
      {"memory", "counters", ""}, {"timing", "time", "timed_"}};
  for (const Strings &each : cases) {
    SCOPED_TRACE(each[1]);
    folder_ = KeptRecording(each[0]);
    Decoded otlp = Export({"--event", each[1]});
    Decoded pprof = Decode("pprof", {Answer("export", {"--format=pprof", "--event", each[1]})});
    ASSERT_FALSE(TotalsOf(pprof).empty());
    EXPECT_EQ(TotalsOf(otlp).size(), TotalsOf(pprof).size());
    for (const auto &[type, total] : TotalsOf(pprof)) {
      bool is_plain = each[1] == "wall" && type == "wall/nanoseconds";
      EXPECT_EQ(StacksOf(otlp, is_plain ? type : each[2] + type), StacksOf(pprof, type)) << type;
    }
    for (const DecodedProfile &profile : otlp.at(0).profiles) EXPECT_GT(profile.period, 0);
  }
}

TEST_F(OtlpExport, TakesCollapsedStacksAndIsImpliedByItsEnding) {
  std::string file = folder_ + "/x.otlp";
  folder_ += "/x.collapsed";
  write_file(folder_, "a;b 3\na 4\n");
  Answer("export", {"-o", file});
  Decoded all = Decode("otlp", {read_file(file)});
  EXPECT_EQ(StacksOf(all, all.at(0).profiles.at(0).type), (Sums{{"a", 4}, {"a;b", 3}}));
}

TEST_F(OtlpExport, SaysWhatIsMissing) {
  RecordTwoJvms();
  Outcome absent = Ask("export", {"--format", "otlp", "--event", "wall"});
  EXPECT_EQ(absent.status, 1);
  EXPECT_EQ(absent.out, "");
  EXPECT_THAT(absent.err, HasSubstr("has no wall-clock samples"));
  Outcome empty = Ask("export", {"--format", "otlp", "--include", "nothing"});
  EXPECT_THAT(empty.err, HasSubstr("no samples match"));
  EXPECT_EQ(TotalsOf(Decode("otlp", {empty.out})), Sums());
}

}  // namespace
