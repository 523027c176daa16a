// `report --event time`
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <set>

#include "tests/command/fixture.h"

namespace {

constexpr uint64_t kMs = 1'000'000;

Frame Method(const std::string &name) {
  return Calls(name).at(0);
}

class Time : public CommandTest {
 protected:
  // `main` is still running, and `size` takes no time that the probes can tell.
  void RecordShop(const std::string &clock = "wall") {
    uint64_t cpu = clock == "both" ? kMs : 0;
    Jvm(folder_, Timing(clock))
        .Count("time.inner_ps", 10'000)
        .Count("time.outer_ps", 15'000)
        .Cpu(Calls("a.Main.main lib.Log.write"), 7)
        .Time(Calls("a.Main.main"), {1, 100 * kMs, 10 * cpu})
        .Time(Calls("a.Main.main a.Cart.total"), {10, 200 * kMs, 20 * cpu, 0, 15 * kMs})
        .Time(Calls("a.Main.main a.Cart.total a.Cart.size"), {1'000'000, 0, 0, 0, 10 * kMs})
        .Time(Calls("a.Main.main a.Cart.total a.Tax.rate"), {20, 300 * kMs, 30 * cpu, 50 * kMs})
        .Time(Calls("a.Main.main a.Tax.rate"), {10, 250 * kMs, 25 * cpu})
        .Time(Calls("a.Main.main a.Tax.rate a.Tax.rate"), {10, 100 * kMs, 10 * cpu})
        .Took(Method("a.Cart.total"), {{55 * kMs, 10}})
        .Took(Method("a.Cart.size"), {{0, 999'000}, {3, 999}, {40, 1}})
        .Took(Method("a.Tax.rate"), {{10 * kMs, 10}, {17 * kMs, 20}, {35 * kMs, 10}});
  }

  static Strings Of(Strings flags) {
    flags.insert(flags.end(), {"--event", "time"});
    return flags;
  }

  std::string Json(Strings flags = {}) const {
    flags.emplace_back("--json");
    return Answer("report", Of(flags));
  }
};

TEST_F(Time, FlatHasCallsSelfTotalMeanAndLatency) {
  RecordShop();
  EXPECT_THAT(Answer("report", Of({})), HasSubstr(R"(
Timed     a.*; other code counts as its timed caller's self time
Total     1,000,051 calls, 1.00 s with 50.0 ms in GC pauses
Probes    25 ns a call; their cost of 25.0 ms was removed, 2.4% of the time measured

 Self%      Calls     Self    Total     Mean    In GC    Method
 65.0%         40   650 ms   700 ms  17.5 ms  50.0 ms    a.Tax.rate
 20.0%         10   200 ms   550 ms  55.0 ms  50.0 ms    a.Cart.total
 10.0%          1   100 ms   1.00 s   1.00 s  50.0 ms  + a.Main.main
  0.0%  1,000,000     0 ns     0 ns     0 ns        -  ~ a.Cart.size

      Calls ended      Min      p50      p99    p99.9      Max  Method, and how long one call took
               40  10.1 ms  17.0 ms  35.1 ms  35.1 ms  35.1 ms  a.Tax.rate
               10  55.1 ms  55.1 ms  55.1 ms  55.1 ms  55.1 ms  a.Cart.total
        1,000,000     0 ns     0 ns     0 ns     0 ns    40 ns  a.Cart.size

~ Too short to time well (under 125 ns a call). The counts are exact.
+ Still running: no call ended here, so this is the time so far.
)"));
  std::string json = Json();
  EXPECT_EQ(JsonAt(json, "estimated"), "false");
  EXPECT_EQ(
      JsonAt(json, "timing"),
      R"({"patterns":["a.*"],"clock":"wall","probe_cost_ns":25.0,"removed_ns":25000000,)"
      R"("too_short_below_ns":125,"truncated_calls":0,"overflow_calls":0,"lost_durations":0})");
  for (auto [path, value] : std::map<std::string, std::string>{{"0.calls", "40"},
                                                               {"0.mean_ns", "17500000"},
                                                               {"0.self_values.gc-ns", "50000000"},
                                                               {"0.total_values.ns", "700000000"},
                                                               {"0.too_short", "false"},
                                                               {"0.running", "false"},
                                                               {"2.running", "true"},
                                                               {"2.latency", "null"},
                                                               {"3.too_short", "true"}}) {
    EXPECT_EQ(JsonAt(json, "rows." + path), value) << path;
  }
  EXPECT_THAT(Answer("report"), HasSubstr("--event time shows them"));
}

TEST_F(Time, ACallerThatIsMostlyProbesIsMarked) {
  Jvm(folder_, Timing())
      .Count("time.inner_ps", 1'500'000)
      .Count("time.outer_ps", 2'000'400)
      .Time(Calls("a.A.loop"), {1, 20 * kMs, 0, 0, 20 * kMs})
      .Time(Calls("a.A.loop a.A.tiny"), {10'000, 0, 0, 0, 15 * kMs})
      .Time(Calls("a.A.calm"), {1, 10 * kMs, 0, 0, 1500})
      .Took(Method("a.A.loop"), {{20 * kMs, 1}})
      .Took(Method("a.A.tiny"), {{0, 10'000}})
      .Took(Method("a.A.calm"), {{10 * kMs, 1}});
  EXPECT_THAT(Answer("report", Of({})),
              testing::AllOf(HasSubstr("* a.A.loop"), HasSubstr("~ a.A.tiny"),
                             HasSubstr("ms    a.A.calm"), HasSubstr("\n* Rough: ")));
  EXPECT_EQ(JsonAt(Json(), "rows.0.mostly_probes"), "true");
  EXPECT_EQ(JsonAt(Json(), "rows.1.mostly_probes"), "false");
  EXPECT_THAT(Answer("info"), HasSubstr("3.50 µs a call: 1.50 µs in it, 2.00 µs in its caller"));
}

TEST_F(Time, LongPausesExplainWhySelfSharesFallShort) {
  Jvm(folder_, Timing()).Time(Calls("a.A.f"), {1, 30 * kMs, 0, 10 * kMs});
  EXPECT_THAT(Answer("report", Of({})), HasSubstr("GC pauses are 25.0% of the total"));
  EXPECT_THAT(Answer("report", Of({"--value", "calls"})), Not(HasSubstr("GC pauses are")));
}

TEST_F(Time, BothClocksStandSideBySideAndAddUpInAClass) {
  RecordShop("both");
  EXPECT_THAT(Table(Of({"--view", "tree", "--level", "class"})), testing::StartsWith(R"(
Total%      Calls     Self  Self CPU    Total  Total CPU     Mean    In GC    Class, and what it calls
100.0%          1   100 ms   10.0 ms   1.00 s    95.0 ms   1.00 s  50.0 ms  + a.Main
 55.0%  1,000,010   200 ms   20.0 ms   550 ms    50.0 ms   550 ns  50.0 ms    ├ a.Cart
 35.0%         20   300 ms   30.0 ms   350 ms    30.0 ms  17.5 ms  50.0 ms    │ └ a.Tax
 35.0%         20   350 ms   35.0 ms   350 ms    35.0 ms  17.5 ms        -    └ a.Tax
)"));
  EXPECT_THAT(Rows({"--value", "cpu-ns", "--level", "package"}),
              ElementsAre("a 95000000 95000000"));
  EXPECT_THAT(Rows({"--value", "calls", "--level", "package"}), ElementsAre("a 1000051 1000051"));
}

TEST_F(Time, CallersSitesAndTracesHaveTheCalledMethodsOwnTotals) {
  RecordShop();
  EXPECT_THAT(Table(Of({"--view", "sites"})), testing::StartsWith(R"(
 Self%      Calls     Self    Total     Mean    In GC    Method, and where it is called
 65.0%         40   650 ms   700 ms  17.5 ms  50.0 ms    a.Tax.rate
 30.0%         20   300 ms   350 ms  17.5 ms  50.0 ms    ├ a.Cart.total
 25.0%         10   250 ms   350 ms  35.0 ms        -    ├ a.Main.main
 10.0%         10   100 ms   100 ms  10.0 ms        -    └ a.Tax.rate

)"));
  EXPECT_THAT(Rows({"--view", "sites", "--value", "calls"}).at(1), ".a.Cart.total 1000000 1000000");
  std::string callers = Json({"--view", "callers", "--cutoff", "60%"});
  EXPECT_EQ(JsonAt(callers, "rows.0.latency.count"), "40");
  EXPECT_EQ(JsonAt(callers, "omitted.value"), "850000000");
  EXPECT_EQ(Rows(Of({"--frames", "1"})), Rows(Of({})));
  EXPECT_THAT(
      Rows(Of({"--frames", "2"})),
      ElementsAre("a.Tax.rate ← a.Cart.total 300000000 350000000",
                  "a.Tax.rate ← a.Main.main 250000000 350000000",
                  "a.Cart.total ← a.Main.main 200000000 550000000",
                  "a.Main.main 100000000 1000000000", "a.Tax.rate ← a.Tax.rate 100000000 100000000",
                  "a.Cart.size ← a.Cart.total 0 0"));
  EXPECT_EQ(JsonAt(Json({"--view", "tree", "--frames", "2"}), "rows.0.mean_ns"), "null");
  EXPECT_THAT(
      Collapsed({"--value", "calls", "--frames", "1"}),
      ElementsAre("a.Cart.size 1000000", "a.Cart.total 10", "a.Main.main 1", "a.Tax.rate 40"));
}

TEST_F(Time, TracesAgreeWithANaiveCountOnRandomRecursion) {
  std::mt19937 random(1);
  std::map<std::string, std::pair<uint64_t, uint64_t>> expected;
  {
    Jvm jvm(folder_, Timing());
    for (int i = 0; i < 400; i++) {
      Stack stack(1 + random() % 10);
      std::set<std::string> traces;
      std::string trace;
      for (size_t depth = 0; depth < stack.size(); depth++) {
        stack[depth] = {"A", "m" + std::to_string(random() % 3)};
        trace = "A." + stack[depth].name;
        for (size_t up = 1; up < 3 && up <= depth; up++) trace += " ← A." + stack[depth - up].name;
        traces.insert(trace);
      }
      Timed timed = {.calls = 1, .ns = random() % 1000, .gc_ns = random() % 10};
      jvm.On("t" + std::to_string(i % 3)).Time(stack, timed);
      expected[trace].first += timed.ns;
      for (const std::string &each : traces) expected[each].second += timed.ns + timed.gc_ns;
    }
  }
  Strings rows;
  for (const auto &[name, ns] : expected) {
    rows.push_back(name + " " + std::to_string(ns.first) + " " + std::to_string(ns.second));
  }
  EXPECT_THAT(Rows(Of({"--frames", "3"})), testing::UnorderedElementsAreArray(rows));
}

TEST_F(Time, QuantilesAreWithinTwoPercentForTheChosenThreadsAndTimes) {
  std::mt19937_64 random(1);
  std::vector<uint64_t> all, of_thread, late;
  {
    Jvm jvm(folder_, Timing());
    for (uint64_t minute = 0; minute < 20; minute++) {
      std::map<uint64_t, uint64_t> durations;
      for (int i = 0; i < 500; i++) {
        uint64_t ns = (random() >> (34 + random() % 20)) * (1 + minute);
        durations[ns]++;
        all.push_back(ns);
        if (minute % 4 == 0) of_thread.push_back(ns);
        if (minute >= 15) late.push_back(ns);
      }
      jvm.At(60 * minute).On("t" + std::to_string(minute % 4));
      jvm.Time(Calls("a.A.f"), {500, minute % 4 ? 1 : kSecond}).Took(Method("a.A.f"), durations);
    }
  }
  const std::pair<Strings, std::vector<uint64_t>> cases[] = {{{}, all},
                                                             {{"--thread", "t0"}, of_thread},
                                                             {{"--by", "thread"}, of_thread},
                                                             {{"--from", "03:15"}, late}};
  for (auto [flags, sorted] : cases) {
    std::sort(sorted.begin(), sorted.end());
    std::string latency = JsonAt(Json(flags), "rows.0.latency");
    size_t count = sorted.size();
    EXPECT_EQ(JsonAt(latency, "count"), std::to_string(count));
    for (auto [name, rank] : std::map<std::string, size_t>{{"min_ns", 1},
                                                           {"p50_ns", count / 2},
                                                           {"p99_ns", count * 99 / 100},
                                                           {"p999_ns", count - count / 1000},
                                                           {"max_ns", count}}) {
      EXPECT_NEAR(std::stod(JsonAt(latency, name)), sorted[rank - 1], 0.02 * sorted[rank - 1])
          << name;
    }
  }
}

TEST_F(Time, OverloadsGetTheShortestNamesThatTellThemApart) {
  {
    Jvm jvm(folder_, Timing());
    uint64_t calls = 7;
    for (const char *descriptor : {"(I)V", "([Ljava/lang/String;J)V", "(Ljava/util/List;)V",
                                   "(Ljava/awt/List;)V", "()Ljava/lang/Object;", "()La/A;"}) {
      jvm.Time({{"a.A", "f", FRAME_JAVA, 0, descriptor}}, {calls--, 1});
    }
    jvm.Time({{"a.A", "g", FRAME_JAVA, 0, "(I)V"}}, {1, 1});
  }
  EXPECT_THAT(Rows({"--value", "calls"}),
              ElementsAre("a.A.f(int) 7 7", "a.A.f(String[],long) 6 6",
                          "a.A.f(java.util.List):void 5 5", "a.A.f(java.awt.List):void 4 4",
                          "a.A.f():java.lang.Object 3 3", "a.A.f():a.A 2 2", "a.A.g 1 1"));
  EXPECT_EQ(Rows({"--value", "calls", "--signatures"}).at(1), "a.A.f(java.lang.String[],long) 6 6");
  std::string json = Json({"--value", "calls"});
  EXPECT_EQ(JsonAt(json, "rows.0.method") + JsonAt(json, "rows.0.descriptor"), "a.A.f(I)V");
}

TEST_F(Time, TheUsualCutoffKeepsWhatIsCalledALot) {
  {
    Jvm jvm(folder_, Timing());
    jvm.Time(Calls("a.A.slow"), {1, kSecond}).Time(Calls("a.A.slow a.A.quick"), {5000});
    for (int i = 0; i < 60; i++) jvm.Time(Calls("a.A.rare" + std::to_string(i)), {1, 1});
  }
  for (const char *view : {"flat", "tree", "callers", "sites"}) {
    EXPECT_THAT(Table(Of({"--view", view})),
                testing::AllOf(HasSubstr("a.A.quick"), HasSubstr("Not shown: 60 rows"),
                               HasSubstr("% of both time and calls")));
  }
  EXPECT_THAT(Table(Of({"--cutoff", "1%"})), Not(HasSubstr("a.A.quick")));
}

TEST_F(Time, NotesSayWhereTheNumbersFallShort) {
  Jvm(folder_, Timing())
      .Time(Calls("a.A.f") + Frame{"", "[truncated]", FRAME_MARK} + Method("a.A.f"), {30, 1})
      .Time({{"", "[overflow]", FRAME_MARK}, Method("a.A.f")}, {4, 1})
      .Count("lost.time_durations", 5)
      .At(4000)
      .Count("lost.unwritten_durations", 1);
  Jvm(folder_, Timing("both")).Count("lost.time_durations", 2);
  for (const char *view : {"flat", "tree"}) {
    std::string report = Answer("report", Of({"--view", view}));
    for (const char *note : {"[truncated] has 30 calls", "[overflow] has 4 calls",
                             "lack up to 8 calls", "only the part that had clock=both"}) {
      EXPECT_THAT(report, HasSubstr(note));
    }
  }
  EXPECT_EQ(Rows({"--value", "calls"}).at(0), "a.A.f 34 34");
}

TEST_F(Time, WhatWasNotTimedIsEstimatedAndNeverMixedIn) {
  Jvm(folder_, {{"note.time.unmatched", "Nothing matches b.*."}})
      .Cpu(Calls("a.A.f lib.B.g"), 3)
      .At(10)
      .Set("time.enabled", "1")
      .At(11)
      .Time(Calls("a.A.f"), {2, 500})
      .On("other")
      .Cpu(Calls("lib.B.g"), 5)
      .At(19);
  EXPECT_THAT(Rows(Of({})), ElementsAre("a.A.f 500 500"));
  EXPECT_THAT(Answer("report", Of({})), HasSubstr("timing was off for 10.0 s of this range"));
  EXPECT_THAT(Rows(Of({"--thread", "other"})), ElementsAre("lib.B.g 50000000 50000000"));
  std::string early = Answer("report", Of({"--to", "+5s"}));
  EXPECT_THAT(early, testing::StartsWith("Estimated time of shop"));
  EXPECT_THAT(early, HasSubstr("Note      Nothing matches b.*.\n"));
  EXPECT_THAT(early, testing::EndsWith(R"(
 Self%  Samples  Est. self  Est. total  Method
100.0%        3    30.0 ms     30.0 ms  lib.B.g
     -        -          -     30.0 ms  a.A.f
)"));
  for (const char *view : {"flat", "tree", "callers", "sites"}) {
    std::string json = Json({"--to", "+5s", "--view", view});
    EXPECT_EQ(JsonAt(json, "event") + JsonAt(json, "estimated"), "timetrue");
    EXPECT_EQ(JsonAt(json, "rows.0.total"), "30000000");
    EXPECT_EQ(JsonAt(json, "rows.0.calls"), "null");
  }
  EXPECT_THAT(Rows({"--value", "calls", "--to", "+5s"}), ElementsAre());
}

TEST_F(Time, WhatWasNotRecordedNamesItsOption) {
  RecordShop();
  Jvm(folder_, {{"pid", "8"}}).Cpu(Calls("A.f"), 1);
  Jvm(folder_, {{"pid", "9"}, {"note.time", "the JVM refuses"}}).At(1);
  const std::pair<Strings, const char *> cases[] = {
      {{"--value", "cpu-ns"}, "clock=both"},
      {{"--value", "calls", "--jvm", "8"}, "time=PATTERN"},
      {{"--event", "time", "--jvm", "9"}, "has no timed calls: the JVM refuses"},
  };
  for (const auto &[flags, message] : cases) {
    Outcome outcome = Ask("report", flags);
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(Time, PackagesShrinkOnlyInATerminalThatIsTooNarrow) {
  Jvm(folder_, Timing()).Time(Calls("com.shop.Main.main com.東京.cart.Cart.add"), {1, 1});
  auto shown_in = [&](unsigned short columns) {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    winsize size = {.ws_row = 24, .ws_col = columns, .ws_xpixel = 0, .ws_ypixel = 0};
    EXPECT_EQ(unlockpt(terminal) | ioctl(terminal, TIOCSWINSZ, &size), 0);
    run(Command{.arguments = {DunlinPath(), "report", folder_, "--event=time", "--frames=2"},
                .before_exec = [&] { dup2(open(ptsname(terminal), O_WRONLY | O_NOCTTY), 1); }});
    std::string screen;
    for (char byte; read(terminal, &byte, 1) == 1;) screen += byte;
    close(terminal);
    return screen;
  };
  EXPECT_THAT(shown_in(80), HasSubstr(" c.東.c.Cart.add ← c.s.Main.main\r\n"));
  EXPECT_THAT(shown_in(120), HasSubstr(" com.東京.cart.Cart.add ← com.shop.Main.main\r\n"));
}

// The agent wrote this on JDK 8 when timing was first released: never rewrite it. Two threads each
// served 50 carts, a third stayed parked, and `collect` called System.gc().
TEST_F(Time, AVersion1RecordingReadsAsItWasWritten) {
  folder_ = KeptRecording("timing/5120367b5586ca8e-000001.dunlin");
  EXPECT_THAT(
      Rows({"--value", "calls"}),
      ElementsAre("shop.Shop$Cart.size 10000 10000", "shop.Shop$Tax.on 400 400",
                  "shop.Shop$Cart.total 100 500", "shop.Shop$Cart.add(int) 100 200",
                  "shop.Shop$Cart.<init> 100 100", "shop.Shop$Cart.add(long) 100 100",
                  "shop.Shop$Tax.refuse 100 100", "shop.Shop.serve 2 10902",
                  "shop.Shop.main 1 5453", "shop.Shop$Tax.collect 1 1", "shop.Shop.idle 1 1"));
  std::string json = Json();
  EXPECT_EQ(
      JsonAt(json, "total_values"),
      R"({"ns":497809030,"calls":10905,"cpu-ns":51636827,"gc-ns":30181698,"probe-ns":13023530})");
  EXPECT_EQ(JsonAt(json, "rows.0.latency"),
            R"({"count":100,"min_ns":2048000,"p50_ns":2129920,"p99_ns":7274496,)"
            R"("p999_ns":7405568,"max_ns":7405568})");
  EXPECT_EQ(JsonAt(json, "rows.1.name") + " " + JsonAt(json, "rows.1.running"),
            "shop.Shop.idle true");
  EXPECT_EQ(JsonAt(Json({"--thread", "clerk"}), "rows.0.latency.count"), "50");
  std::string timing = JsonAt(Answer("info", {"--json"}), "jvms.0.timing");
  EXPECT_EQ(JsonAt(timing, "patterns") + JsonAt(timing, "clock"), R"(["shop.*"]both)");
  EXPECT_EQ(JsonAt(timing, "skipped.0.names"), R"(["shop.Shop.foreign()V"])");
}

// Enough for the loader to reduce its stacks more than once.
TEST_F(Time, DeepRecursionInLargeRunsCountsOnce) {
  for (int i = 0; i < 6; i++) {
    Jvm(folder_, Timing())
        .Descend(Calls("a.A.ping a.B.pong" + std::to_string(i)), 60'000, EVENT_TIME);
  }
  for (const char *view : {"flat", "callers", "sites"}) {
    EXPECT_EQ(Rows(Of({"--view", view})).front(), "a.A.ping 180000000 360000000");
  }
}

}  // namespace
