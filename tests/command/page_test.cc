// Holds pages against known amounts and against `dunlin report`.
#include <sys/stat.h>

#include "tests/command/fixture.h"
#include "tests/command/page_reader.h"

extern "C" {
#include "tests/command/small_page.h"
}

namespace {

using std::string;
using std::to_string;

int64_t Sum(const Numbers &numbers) {
  int64_t sum = 0;
  for (int64_t number : numbers) sum += number;
  return sum;
}

class PageTest : public CommandTest {
 protected:
  Page Export(const Strings &flags = {}) const {
    return Page(Answer("export", With({"--format", "html"}, flags)));
  }

  void UseKept(const string &name) {
    folder_ = KeptRecording(name);
  }

  // Every value of each of the events.
  void ExpectTotalsOfReport(const Page &page, const Strings &names, const Strings &flags) const {
    for (const string &name : names) {
      string report = Answer("report", With({"--json", "--event", name}, flags));
      auto values = page.Named(page.Event(name) + ".values");
      EXPECT_FALSE(values.empty());
      for (const auto &[value, path] : values) {
        string column = page.Event(name) + ".cells.values" + path.substr(path.rfind('.'));
        int64_t sum = Sum(page.Column(column));
        // A report's total has the pauses, which the page keeps apart from self time.
        if (name == "time" && value == "ns")
          sum += std::stoll(JsonAt(report, "total_values.gc-ns"));
        EXPECT_EQ(to_string(sum), JsonAt(report, "total_values." + value))
            << name << " " << value << " " << testing::PrintToString(flags);
      }
    }
  }

  void ExpectStacksOfExport(const string &event, const Strings &flags) const {
    Page page = Export(With({"--event", event}, flags));
    Strings lines;
    for (const auto &[stack, amount] : page.Stacks(page.Event(event))) {
      lines.push_back(stack + " " + to_string(amount));
    }
    std::sort(lines.begin(), lines.end());
    EXPECT_FALSE(lines.empty());
    EXPECT_EQ(lines, Collapsed(With({"--event", event}, flags))) << testing::PrintToString(flags);
  }
};

TEST_F(PageTest, HasTheTotalsOfReportForMemory) {
  UseKept("memory");
  Page page = Export();
  ExpectTotalsOfReport(page, {"alloc", "live", "nativemem", "counters"}, {});
  ExpectTotalsOfReport(Export({"--from=+1s", "--to=+2s"}), {"live", "nativemem"},
                       {"--from=+1s", "--to=+2s"});
  EXPECT_EQ(page.Text("leaks.0.sites.0.method"), "Shop.direct");
  EXPECT_EQ(page.Text("info.text"), Answer("info"));
  EXPECT_TRUE(json_is_null(page.At("requests")));
}

TEST_F(PageTest, HasTheTotalsOfReportForTimedCalls) {
  UseKept("timing");
  Page page = Export({"--event", "time", "--value", "calls", "--level", "class"});
  ExpectTotalsOfReport(page, {"time"}, {});
  EXPECT_EQ(page.Text("first.event") + " " + page.Text("first.level"), "time class");
  EXPECT_EQ(page.Number(page.Event("time") + ".firstValue"), 1);
  EXPECT_GT(Sum(page.Column(page.Event("time") + ".histograms.count")), 0);
}

TEST_F(PageTest, HasTheTotalsOfReportForRequests) {
  UseKept("requests");
  ExpectTotalsOfReport(Export(), {"wall", "lock", "span"}, {});
  ExpectTotalsOfReport(Export({"--slower-than=p90"}), {"wall", "span"}, {"--slower-than=p90"});
}

TEST_F(PageTest, HonoursTheSelectorsOfExport) {
  {
    Jvm jvm(folder_);
    jvm.Cpu(Calls("a.A.main a.B.run a.C.sort"), 5).Cpu({}, 1).On("http-1").Cpu(Calls("a.B.run"), 7);
    jvm.At(70).Cpu(Calls("a.D.serve a.B.run a.C.sort"), 11);
  }
  Jvm(folder_, {{"pid", "42"}}).Cpu(Stack{{"a.B", "run", FRAME_C1, 12}}, 13);
  for (const Strings &flags :
       std::vector<Strings>{{"--by=thread", "--frames=2"},
                            {"--by=thread"},
                            {"--by=minute", "--exclude=D"},
                            {"--by=jvm", "--lines", "--kinds", "--signatures"},
                            {"--thread=http-*", "--include=a.C"},
                            {"--jvm=41", "--to=+1m"}}) {
    ExpectStacksOfExport("cpu", flags);
  }
  Page page = Export({"--cutoff=25%", "--exclude=Z"});
  EXPECT_EQ(page.Stacks(page.Event("cpu")),
            (Amounts{{"[folded]", 6}, {"a.B.run", 20}, {"a.D.serve;a.B.run;a.C.sort", 11}}));
  EXPECT_EQ(page.Text("selectors"), "--exclude Z --cutoff 25%");
}

TEST_F(PageTest, PutsAmountsAtTheirTimesAndNamesFramesAtEachLevel) {
  {
    Jvm jvm(folder_, {{"gc.enabled", "1"}});
    Stack main = Calls("a.b.A.main");
    jvm.At(2)
        .Cpu(main + Frame{"B", "get", FRAME_INLINED}, 1)
        .Cpu(main + Frame{"B", "get", FRAME_INLINED}, 1);
    jvm.At(30)
        .Cpu(main + Frame{"B", "get"}, 1)
        .Cpu(main + Frame{"libz.so", "crc", FRAME_NATIVE}, 4);
    jvm.Sample(EVENT_GC, {}, {500, 1, 1}).Sample(EVENT_GC, {}, {200, 1, 2});
  }
  Page page = Export();
  string cpu = page.Event("cpu");
  EXPECT_EQ(page.Number("time.widthMs"), 1000);
  EXPECT_EQ(page.Stacks(cpu, 0, "name", 30), (Amounts{{"a.b.A.main;B.get", 2}}));
  EXPECT_EQ(page.Stacks(cpu, 0, "kind"), (Amounts{{"java;inlined", 3}, {"java;native", 4}}));
  EXPECT_EQ(page.Stacks(cpu, 0, "className"), (Amounts{{"a.b.A;B", 3}, {"a.b.A;libz.so", 4}}));
  EXPECT_EQ(page.Stacks(cpu, 0, "packageName"),
            (Amounts{{"a.b;(default package)", 3}, {"a.b;libz.so", 4}}));
  EXPECT_EQ(page.Column("timeline.cpuNs").at(30), int64_t{5 * kInterval});
  EXPECT_EQ(page.Column("timeline.pauseNs").at(30), 700);
  EXPECT_EQ(page.Column("timeline.longestPauseNs").at(30), 500);
  EXPECT_EQ(page.Notes(), "");
}

TEST_F(PageTest, KeepsTimedOverloadsApartAsReportDoes) {
  const Frame of_int = {"a.A", "f", FRAME_JAVA, 0, "(I)V"},
              of_long = {"a.A", "f", FRAME_JAVA, 0, "(J)V"};
  Jvm(folder_, Timing())
      .Time({of_int}, {1, 10})
      .Time({of_long}, {1, 20})
      .Took(of_long, {{20, 1}})
      .Time(Calls("a.A.g"), {1, 30})
      .Cpu({of_int}, 1)
      .Cpu({of_long}, 1);
  Page page = Export();
  std::string timed = page.Event("time");
  EXPECT_EQ(page.Stacks(timed), (Amounts{{"a.A.f(int)", 10}, {"a.A.f(long)", 20}, {"a.A.g", 30}}));
  EXPECT_EQ(page.Stacks(timed, 0, "className"), (Amounts{{"a.A", 60}}));
  EXPECT_EQ(page.Frames("name").at(page.Column(timed + ".histograms.frame").at(0)), "a.A.f(long)");
  EXPECT_EQ(page.Stacks(page.Event("cpu")), (Amounts{{"a.A.f", 2}}));
}

TEST_F(PageTest, MarksTheFramesThatALeaksStackLeavesOut) {
  Jvm(folder_).Cpu(Calls("a.A.main jdk.internal.reflect.DirectMethodHandleAccessor.invoke") +
                       Frame{"", "vtable chunks", FRAME_STUB},
                   1);
  Page page = Export();
  Strings names = page.Frames("name"), relays;
  Numbers is_relay = page.Column("frames.isRelay");
  for (size_t i = 0; i < names.size(); i++) {
    if (is_relay.at(i) == 1) relays.push_back(names[i]);
  }
  EXPECT_THAT(relays, ElementsAre(HasSubstr("Accessor.invoke"), "vtable chunks"));
}

TEST_F(PageTest, OfAComparisonHasBothSidesAndNativeLibraries) {
  const Stack stack = Calls("a.A.main") + Frame{"libz.so", "crc", FRAME_NATIVE};
  string after = scratch_folder();
  Jvm(folder_).Cpu(stack, 2).At(3);
  Jvm(after).Cpu(stack, 3).At(2);
  Page page(Answer("diff", {after, "--format=html", "--value=samples"}));
  EXPECT_EQ(page.Stacks(page.Event("cpu"), 0, "className"), (Amounts{{"a.A;libz.so", 2}}));
  EXPECT_EQ(page.Stacks(page.Event("cpu"), 1), (Amounts{{"a.A.main;crc", 3}}));
  EXPECT_EQ(page.Text("comparison.per"), "per second");
  EXPECT_NEAR(json_real_value(page.At("comparison.before.scale")), 0.25, 0.001);
}

TEST_F(PageTest, GivesTheStateOfLevelsAtEachTime) {
  const std::map<string, string> live = {{"live.interval_bytes", "1024"}};
  Jvm(folder_, live).Level("gone", EVENT_LIVE, Calls("a.A.ended"), {900, 1}).At(1).At(20);
  {
    Jvm jvm(folder_, live, 100);
    jvm.Level("kept", EVENT_LIVE, Calls("a.A.keep"), {100, 1});
    jvm.Level("freed", EVENT_LIVE, Calls("a.A.free"), {30, 1}).At(101);
    for (int second = 200; second < 1300; second += 100) jvm.At(second);
    jvm.Level("freed", EVENT_LIVE, {}, {})
        .Level("kept", EVENT_LIVE, Calls("a.A.keep"), {150, 1})
        .At(1300);
  }
  ASSERT_GT(files_in(folder_).size(), 2U);
  Page page = Export();
  string event = page.Event("live");
  EXPECT_EQ(page.Stacks(event, 0, "name", 10), (Amounts{{"a.A.ended", 900}}));
  for (int second = 110; second <= 1300; second += 10) {
    ASSERT_EQ(page.Stacks(event, 0, "name", second), (Amounts{{"a.A.free", 30}, {"a.A.keep", 100}}))
        << second;
  }
  EXPECT_EQ(page.Stacks(event), (Amounts{{"a.A.keep", 150}}));
}

TEST_F(PageTest, ListsSlowRequestsOfEveryPartOfTheRangeWithTheirStacks) {
  const Frame handle = {"a.Api", "handle"};
  {
    Jvm jvm(folder_, {{"span.enabled", "1"}});
    jvm.At(1);
    for (uint64_t id = 1; id <= 30; id++) {
      jvm.Span({id, handle, id * kInterval}).Took(handle, {{id * kInterval, 1}}, EVENT_SPAN);
    }
    jvm.At(90)
        .In(41)
        .Cpu(Calls("a.Api.handle a.Db.query"), 2)
        .In(40)
        .Cpu({handle}, 1)
        .In(0)
        .Cpu({handle}, 9);
    jvm.Span({41, {"a.Db", "query"}, 2 * kInterval, 40});
    jvm.Span({.id = 40, .name = handle, .ns = 3 * kInterval, .trace = "abc"});
    jvm.Took(handle, {{3 * kInterval, 1}}, EVENT_SPAN);
  }
  Page page = Export({"--span=Api.handle"});
  ASSERT_EQ(page.Size("requests.slowest"), 11U);
  EXPECT_EQ(page.Number("requests.slowest.0.id"), 30);
  EXPECT_EQ(page.Text("requests.slowest.10.trace"), "abc");
  EXPECT_EQ(page.Stacks("requests.stacks.0"),
            (Amounts{{"a.Api.handle", 1}, {"a.Api.handle;a.Db.query", 2}}));
  EXPECT_EQ(page.Column("requests.stacks.0.cells.thread"), (Numbers{10, 10}));
  EXPECT_EQ(Sum(page.Column("requests.spans.histograms.count")), 31);
  EXPECT_NEAR(page.Column("timeline.requestP50Ns").at(1), 15 * kInterval, 0.016 * 15 * kInterval);
  ExpectTotalsOfReport(Export({"--trace=abc"}), {"cpu", "span"}, {"--trace=abc"});
}

TEST_F(PageTest, KeepsNamesOutOfItsMarkup) {
  const string odd = "</script><!--<img src=x>\"\n\xE2\x80\xAE\xF0\x9F\x90\xA6";
  Jvm(folder_, {{"service", odd}}).On(odd).Cpu({{odd, string("a\0b", 3)}}, 1);
  Page page = Export();
  EXPECT_EQ(page.Text("title"), odd);
  EXPECT_EQ(page.Text("threads.0.name"), odd);
  EXPECT_EQ(page.Stacks(page.Event("cpu")), (Amounts{{odd + string(".a\0b", 4), 1}}));
  folder_ = scratch_folder();
  Jvm(folder_).At(0);
  EXPECT_TRUE(page.markup == Export().markup);
  EXPECT_TRUE(page.markup.contains("content=\"default-src 'none'; script-src 'sha256-"));
  EXPECT_TRUE(page.markup.contains("Leon Sorokin"));
}

TEST_F(PageTest, NamesTheOptionThatRecordsWhatIsMissing) {
  Jvm(folder_).Cpu(Calls("a.A.main"), 1);
  for (auto [flag, advice] :
       {std::pair{"--event=lock", "--lock"}, {"--span=x", "--span PATTERN"}}) {
    Outcome outcome = Ask("export", {"--format=html", flag});
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(advice));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(PageTest, ShowsACollapsedFile) {
  folder_ += "/other.collapsed";
  write_file(folder_, "a.A.main;a.B.run 3\r\na.A.main 4\r\n");
  for (const Strings &flags : {Strings{}, Strings{"--event=nativemem", "--value=live-bytes"}}) {
    Page page = Export(flags);
    ASSERT_EQ(page.Size("events"), 1U);
    EXPECT_EQ(page.Size("events.0.values"), 1U);
    EXPECT_EQ(page.Stacks("events.0"), (Amounts{{"a.A.main", 4}, {"a.A.main;a.B.run", 3}}));
    EXPECT_TRUE(json_is_null(page.At("time")));
  }
}

TEST_F(PageTest, ViewHandsAPrivateFileToTheBrowserWithNoShell) {
  Jvm(folder_).Cpu(Calls("a.A.main"), 1);
  string temporary = scratch_folder() + "/a $(b) c", copy = scratch_folder() + "/copy.html";
  std::filesystem::create_directory(temporary);
  auto view = [&](const string &browser) {
    return run(
        Command{{DunlinPath(), "view", folder_},
                {"TMPDIR=" + temporary, "BROWSER=" + browser, "DISPLAY=", "WAYLAND_DISPLAY="}});
  };
  Outcome opened = view("/no/such/browser:false:cp %s " + copy);
  ASSERT_EQ(opened.status, 0) << opened;
  ASSERT_EQ(Strings{opened.out}, Strings{files_in(temporary).at(0) + "\n"});
  struct stat file = {};
  stat(files_in(temporary)[0].c_str(), &file);
  EXPECT_EQ(file.st_mode & 0777, 0600U);
  EXPECT_EQ(Page(read_file(copy)).Stacks("events.0"), (Amounts{{"a.A.main", 1}}));
  EXPECT_THAT(opened.err, Not(HasSubstr("no browser")));

  Outcome alone = view("");
  EXPECT_EQ(alone.status, 0) << alone;
  EXPECT_THAT(alone.out, HasSubstr(temporary));
  EXPECT_THAT(alone.err, HasSubstr("no browser"));
}

// The totals of all the beginnings of stacks.
Amounts Totals(const Amounts &stacks) {
  Amounts totals;
  for (const auto &[stack, amount] : stacks) {
    for (size_t end = stack.find(';'); end != string::npos; end = stack.find(';', end + 1)) {
      totals[stack.substr(0, end)] += amount;
    }
    totals[stack] += amount;
  }
  return totals;
}

struct Truth {
  Amounts stacks;
  std::map<int64_t, int64_t> seconds;
  int64_t samples = 0, calls = 0, live_bytes = 0;
};

// A third of the samples have one stack, and the rest are spread thinly.
Truth RecordAtRandom(const string &folder, std::mt19937 &random) {
  Truth truth;
  auto properties = Timing();
  properties["live.interval_bytes"] = "1024";
  Jvm jvm(folder, properties);
  for (int second = 0; second < 1200; second++) {
    if (second % 50 == 0) jvm.At(second);
    string calls = "a.A.main";
    for (unsigned depth = second % 3 == 0 ? 0 : 1 + random() % 5; depth > 0; depth--) {
      calls += " a.B.m" + to_string(random() % 7);
    }
    int64_t amount = 1 + random() % 9;
    jvm.AtNs(second * kSecond).On(string(1, 'a' + random() % 20) + "-" + to_string(random() % 4));
    jvm.Cpu(Calls(calls), amount);
    if (second % 4 == 0) {
      jvm.Level(to_string(second), EVENT_LIVE, Calls(calls), {uint64_t(amount), 1});
      jvm.Took(Calls(calls).back(), {{random(), 2}});
      truth.live_bytes += amount;
      truth.calls += 2;
    }
    std::replace(calls.begin(), calls.end(), ' ', ';');
    truth.stacks[calls] += amount;
    truth.seconds[second] += amount;
    truth.samples += amount;
  }
  return truth;
}

void ExpectTrueTotals(const Page &page, const Truth &truth) {
  int64_t step = page.Number("time.step");
  std::map<int64_t, int64_t> expected, found;
  for (auto [second, amount] : truth.seconds) expected[second - second % step] += amount;
  for (const Cell &cell : page.Cells(page.Event("cpu"), 0)) found[cell.bucket] += cell.amount;
  EXPECT_EQ(found, expected);
  EXPECT_EQ(Sum(page.Column("timeline.cpuNs")), int64_t(truth.samples * kInterval));
  EXPECT_EQ(Sum(page.Column(page.Event("live") + ".cells.values.0")), truth.live_bytes);
  EXPECT_EQ(Sum(page.Column(page.Event("time") + ".histograms.count")), truth.calls);

  // A frame lacks only what is folded right below one of its callers.
  Amounts shown = Totals(page.Stacks(page.Event("cpu"))), all = Totals(truth.stacks);
  for (const auto &[stack, total] : Amounts(shown)) {
    if (stack.ends_with("[folded]")) continue;
    int64_t folded = shown["[folded]"];
    for (size_t end = stack.find(';'); end != string::npos; end = stack.find(';', end + 1)) {
      folded += shown[stack.substr(0, end) + ";[folded]"];
    }
    EXPECT_LE(total, all.at(stack)) << stack;
    EXPECT_GE(total + folded, all.at(stack)) << stack;
  }
}

TEST_F(PageTest, KeepsItsTotalsUnderAnyLimits) {
  std::mt19937 random(8);
  Truth truth = RecordAtRandom(folder_, random);
  ASSERT_GT(files_in(folder_).size(), 1U);
  string path = scratch_folder() + "/page.html";
  auto write = [&](size_t bytes, size_t nodes, size_t cells, size_t threads) {
    testing::internal::CaptureStderr();
    bool is_written = write_small_page(folder_.c_str(), path.c_str(), bytes, nodes, cells, threads);
    string said = testing::internal::GetCapturedStderr();
    EXPECT_TRUE(is_written) << said;
    Page page(read_file(path));
    ExpectTrueTotals(page, truth);
    return page;
  };
  Page whole = Export();
  EXPECT_EQ(whole.Stacks(whole.Event("cpu")), truth.stacks);
  EXPECT_EQ(whole.Notes(), "");
  Page bare = write(0, 0, 0, 0);
  EXPECT_EQ(bare.Stacks(bare.Event("cpu")), (Amounts{{"[folded]", truth.samples}}));
  size_t halfway = (whole.data_size + bare.data_size) / 2;
  EXPECT_LE(write(halfway, 9999, 9999, 99).data_size, halfway);

  for (long round = 0; round < sized(8, 300); round++) {
    size_t nodes = 20 + random() % 1500, cells = 1000 + random() % 900, threads = 1 + random() % 99;
    SCOPED_TRACE(to_string(nodes) + " " + to_string(cells) + " " + to_string(threads));
    Page page = write(SIZE_MAX, nodes, cells, threads);
    string cpu = page.Event("cpu");
    EXPECT_LE(page.Column(cpu + ".tree.parent").size() - 1, nodes);
    EXPECT_LE(page.Column(cpu + ".cells.node").size(), cells);
    EXPECT_LE(page.Size("threads"), threads + 1);
    Amounts stacks = page.Stacks(cpu);
    EXPECT_EQ(stacks["a.A.main"], truth.stacks["a.A.main"]);
    EXPECT_EQ(page.Notes().contains("CPU: rare stacks"), stacks != truth.stacks);
    EXPECT_EQ(page.Notes().contains("Time can be chosen in steps"), page.Number("time.step") > 1);
    EXPECT_THAT(page.Notes(), HasSubstr("The totals are exact"));
  }
}

}  // namespace
