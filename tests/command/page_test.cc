// Decodes pages as tools/viewer/data.ts describes them, and holds them against known amounts and
// against `dunlin report`.
#include <jansson.h>
#include <sys/stat.h>
#include <zlib.h>

#include "tests/command/fixture.h"

extern "C" {
#include "tests/command/small_page.h"
}

namespace {

using std::string;
using std::to_string;
using Numbers = std::vector<int64_t>;
using Amounts = std::map<string, int64_t>;

string Inflate(const string &base64) {
  const string digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  if (base64.size() % 4 != 0) throw std::runtime_error("base64 without its padding");
  string packed, all;
  uint32_t bits = 0, count = 0;
  for (char digit : base64.substr(0, base64.find('='))) {
    bits = (bits & 0xffff) << 6 | digits.find(digit);
    if ((count += 6) >= 8) packed += char(bits >> (count -= 8));
  }
  z_stream gzip = {};
  gzip.next_in = reinterpret_cast<Bytef *>(packed.data());
  gzip.avail_in = packed.size();
  int status = inflateInit2(&gzip, 16 + MAX_WBITS);
  for (char chunk[1 << 14]; status == Z_OK; all.append(chunk, sizeof chunk - gzip.avail_out)) {
    gzip.next_out = reinterpret_cast<Bytef *>(chunk);
    gzip.avail_out = sizeof chunk;
    status = inflate(&gzip, Z_NO_FLUSH);
  }
  inflateEnd(&gzip);
  if (status != Z_STREAM_END) throw std::runtime_error("the data is no gzip stream");
  return all;
}

struct Cell {
  string stack, thread;
  int64_t thread_id, bucket, amount;
};

class Page {
 public:
  explicit Page(const string &html) {
    const string opening = "id=\"dunlin-data\">";
    size_t start = html.rfind(opening) + opening.size();
    data_size = html.find('<', start) - start;
    markup = html.substr(0, start) + html.substr(start + data_size);
    string all = Inflate(html.substr(start, data_size));
    head_.reset(json_loadb(all.data(), all.find('\n'), JSON_ALLOW_NUL, nullptr), json_decref);
    columns_ = all.substr(all.find('\n') + 1);
  }

  json_t *At(const string &path) const {
    json_t *value = head_.get();
    for (const string &key : split(path, '.')) {
      value = json_is_array(value) ? json_array_get(value, std::stoul(key))
                                   : json_object_get(value, key.c_str());
    }
    return value;
  }
  int64_t Number(const string &path) const {
    return json_integer_value(At(path));
  }
  size_t Size(const string &path) const {
    return json_array_size(At(path));
  }
  string Text(const string &path) const {
    return TextOf(At(path));
  }

  // The paths of an array's items, by their names.
  std::map<string, string> Named(const string &path) const {
    std::map<string, string> paths;
    for (size_t i = 0; i < Size(path); i++) {
      paths[Text(path + "." + to_string(i) + ".name")] = path + "." + to_string(i);
    }
    return paths;
  }
  string Event(const string &name) const {
    return name == "span" ? "requests.spans" : Named("events").at(name);
  }

  Numbers Column(const string &path) const {
    Numbers numbers;
    bool rises = json_is_true(At(path + ".rises"));
    size_t at = Number(path + ".at");
    for (int64_t left = Number(path + ".count"), last = 0; left > 0; left--) {
      uint64_t zigzag = 0;
      for (int shift = 0, more = 1; more; shift += 7, more = columns_.at(at++) & 0x80) {
        zigzag |= uint64_t(columns_.at(at) & 0x7f) << shift;
      }
      numbers.push_back(last = (rises ? last : 0) + int64_t(zigzag >> 1 ^ -(zigzag & 1)));
    }
    return numbers;
  }

  // For each frame. The key is `name`, `className`, `packageName` or `kind`.
  Strings Frames(const string &key) const {
    Strings names;
    json_t *table = At(key == "kind" ? "frames.kinds" : "frames.names");
    for (int64_t place : Column("frames." + key))
      names.push_back(TextOf(json_array_get(table, place)));
    return names;
  }

  std::vector<Cell> Cells(const string &event, size_t value, const string &key = "name") const {
    Strings frames = Frames(key), stacks = {""}, threads;
    for (size_t i = 0; i < Size("threads"); i++)
      threads.push_back(Text("threads." + to_string(i) + ".name"));
    Numbers parent = Column(event + ".tree.parent"), frame = Column(event + ".tree.frame");
    for (size_t id = 1; id < parent.size(); id++) {
      stacks.push_back((parent[id] != 0 ? stacks.at(parent[id]) + ";" : "") + frames.at(frame[id]));
    }
    Numbers node = Column(event + ".cells.node"), thread = Column(event + ".cells.thread");
    Numbers bucket = Column(event + ".cells.bucket");
    Numbers amount = Column(event + ".cells.values." + to_string(value));
    bool of_requests = event.starts_with("requests.stacks");
    std::vector<Cell> cells;
    for (size_t i = 0; i < node.size(); i++) {
      cells.push_back({stacks.at(node[i]), of_requests ? "" : threads.at(thread[i]), thread[i],
                       bucket[i], amount[i]});
    }
    return cells;
  }

  // By stack, over the buckets before `end`.
  Amounts Stacks(const string &event, size_t value = 0, const string &key = "name",
                 int64_t end = INT64_MAX) const {
    Amounts stacks;
    for (const Cell &cell : Cells(event, value, key))
      stacks[cell.stack] += cell.bucket < end ? cell.amount : 0;
    std::erase_if(stacks, [](const auto &stack) { return stack.second == 0; });
    return stacks;
  }

  string Notes() const {
    string all;
    for (size_t i = 0; i < Size("notes"); i++) all += Text("notes." + to_string(i)) + "\n";
    return all;
  }

  string markup;
  size_t data_size;

 private:
  static string TextOf(json_t *value) {
    if (!json_is_string(value)) throw std::runtime_error("no such text");
    return {json_string_value(value), json_string_length(value)};
  }

  std::shared_ptr<json_t> head_;
  string columns_;
};

int64_t Sum(const Numbers &numbers) {
  int64_t sum = 0;
  for (int64_t number : numbers) sum += number;
  return sum;
}

Strings operator+(Strings first, const Strings &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class PageTest : public CommandTest {
 protected:
  Page Export(const Strings &flags = {}) const {
    return Page(Answer("export", Strings{"--format", "html"} + flags));
  }

  void UseKept(const string &name) {
    folder_ = runfile("tests/recording/data/version1/" + name);
  }

  // Every value of each of the events.
  void ExpectTotalsOfReport(const Page &page, const Strings &names, const Strings &flags) const {
    for (const string &name : names) {
      string report = Answer("report", Strings{"--json", "--event", name} + flags);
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
    Page page = Export(Strings{"--event", event} + flags);
    Strings lines;
    for (const auto &[stack, amount] : page.Stacks(page.Event(event))) {
      lines.push_back(stack + " " + to_string(amount));
    }
    std::sort(lines.begin(), lines.end());
    EXPECT_FALSE(lines.empty());
    EXPECT_EQ(lines, Collapsed(Strings{"--event", event} + flags)) << testing::PrintToString(flags);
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
