// Collapsed files as input, `dunlin diff`, its test for noise, and progress on a terminal.
#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>

#include "tests/command/fixture.h"

extern "C" {
#include "tools/dunlin/compare/noise.h"
}

namespace {

using namespace std::string_literals;

Outcome Dunlin(Strings arguments) {
  arguments.insert(arguments.begin(), DunlinPath());
  return run(Command{.arguments = arguments, .environment = {"TZ=UTC"}});
}

void ExpectRefusal(const Outcome &outcome, int status, const std::string &cause) {
  EXPECT_EQ(outcome.status, status) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr(cause));
}

class CollapsedFile : public CommandTest {
 protected:
  CollapsedFile() {
    folder_ += "/stacks";
  }

  CollapsedFile &Of(const std::string &content) {
    write_file(folder_, content);
    return *this;
  }

 public:
  using CommandTest::Ask, CommandTest::Collapsed;
};

TEST_F(CollapsedFile, IsReadAsPeopleHaveIt) {
  const Strings expected = {"main;a b\\u0009c 7", "main;é😀 5"};
  std::string utf16 = "\xff\xfe";
  for (char16_t unit : u"main;a b\tc 7\r\nmain;é😀 5\r\n"s) {
    utf16 += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
  }
  EXPECT_EQ(Of(utf16).Collapsed(), expected);
  EXPECT_EQ(Of("\xef\xbb\xbf# samples: 12\r\n\r\n main; a b\tc \t 3 \r\nmain;gone 0\r"
               "\xef\xbb\xbfmain;;a b\tc; 4.0\nmain;é\xed\xa0\xbd\xed\xb8\x80\t5")
                .Collapsed(),
            expected);
  Outcome piped = run(Strings{"sh", "-c", "gzip <$1 | $0 report - --json", DunlinPath(), folder_});
  EXPECT_EQ(JsonAt(piped.out, "total_values"), R"({"count":12})");
  EXPECT_EQ(JsonAt(piped.out, "from"), "null");
  ExpectRefusal(
      run(Strings{"sh", "-c", "gzip <$1 | head -c 40 | $0 report -", DunlinPath(), folder_}), 1,
      "standard input: its gzip data is cut short");
  EXPECT_THAT(
      Of("a\xff 9223372036854775804\na\xfe 1\n 2\n").Collapsed(),
      ElementsAre("[unknown: no stack] 2", "a\\u005cxfe 1", "a\\u005cxff 9223372036854775804"));
}

TEST_F(CollapsedFile, RefusesABadLineWithItsNumber) {
  const std::pair<std::string, std::string> lines[] = {
      {"a;b", "it ends in 'a;b', but a space and a count must follow"},
      {"a -3", "it ends in '-3', but a count cannot be negative"},
      {"a 1.000", "it ends in '1.000', but a count must be a whole number"},
      {"12", "it ends in '12', but there are no frames"},
      {"a 9223372036854775808", "it ends in '9223372036854775808', but a count must be under 2^63"},
      {"a 9223372036854775807", "the counts so far add up to 2^63"},
      {"a\0b 1"s, "it is not text"},
  };
  for (const auto &[line, cause] : lines) {
    ExpectRefusal(Of("a 1\r\n\r\n" + line + "\r\nb 1\r\n").Ask("report"), 1,
                  "stacks, line 3: " + cause);
  }
  ExpectRefusal(Dunlin({"report", "/dev/zero"}), 1, "line 1: it is not text");
  ExpectRefusal(Of("a 1 2\nb 3 4\n").Ask("report"), 0, "ends in two numbers");
}

TEST_F(CollapsedFile, TakesOtherProfilersSpellings) {
  Of("[main tid=7];a/b/C.run_[0];a/b/C$$Lambda$14/0x0000000800066840.run_[j];a/b/D.f(La/E|I)V_[i] "
     "1\n"
     "[GC Thread#0 tid=8];/usr/lib/libc.so.6;libjvm.so`G1::work;clear_page_[k] 2\n"
     "[main tid=7];La/b/C:::run;void a.b.D.f(a.E, int);I2C/C2I adapters;[unknown] 4\n");
  EXPECT_THAT(
      Collapsed({"--by", "thread", "--kinds", "--signatures"}),
      ElementsAre(
          "GC Thread#0;/usr/lib/libc.so.6 [native];G1::work [jvm];clear_page [native] 2",
          "main;a.b.C.run [interpreted];a.b.C$$Lambda.run [java];a.b.D.f(a.E,int) [inlined] 1",
          "main;a.b.C.run [java];a.b.D.f(a.E,int) [java];I2C/C2I adapters [native];[unknown] 4"));
  EXPECT_THAT(Collapsed({"--level", "package", "--thread", "main"}),
              ElementsAre("a.b 1", "a.b;(native code);[unknown] 4"));
  Of("a/C.make;java.lang.String_[i] 2048\na/C.make;Cart_[k] 1024\n");
  EXPECT_THAT(Collapsed({"--event", "alloc", "--level", "class"}),
              ElementsAre("a.C;Cart 1024", "a.C;java.lang.String 2048"));
}

TEST_F(CollapsedFile, HasOnlyTheValueThatIsNamed) {
  Of("a.A.main;a.A.run 3000\n");
  EXPECT_THAT(Answer("report"), HasSubstr("Total     3,000, of an unknown unit"));
  for (std::string value : {"ns", "calls", "survived-bytes", "live-bytes", "io-ns"}) {
    EXPECT_EQ(JsonAt(Answer("report", {"--value", value, "--json"}), "total_values"),
              "{\"" + value + "\":3000}");
  }
  ExpectRefusal(Ask("report", {"--last", "1m"}), 2, "have no times");
  ExpectRefusal(Ask("report", {"--span", "x"}), 2, "have no spans");
  ExpectRefusal(Ask("report", {"--by", "thread"}), 2, "has no threads");
  ExpectRefusal(Ask("export", {"--format", "hprof-text", "--event", "alloc"}), 2,
                "only that of samples");
  ExpectRefusal(Ask("leaks"), 1, "is not a recording");
}

TEST_F(CollapsedFile, ReadsBackAnExport) {
  std::string recording = scratch_folder();
  Jvm(recording)
      .On("#1 worker")
      .Cpu(Calls("a.A.main") + Frame{"a.B", "odd;\\\n\0😀"s, FRAME_INLINED, 42, "(I[La/C;)V"}, 3)
      .Cpu({{"", "[truncated]", FRAME_MARK}, {"libjvm.so", "G1<(B)0, false>::run", FRAME_JVM}}, 2);
  for (Strings flags : {Strings{}, Strings{"--lines", "--signatures", "--kinds"}}) {
    Strings arguments = {"export", recording, "--by", "thread", "--format", "collapsed"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    if (!flags.empty()) arguments.erase(arguments.begin() + 2, arguments.begin() + 4);
    std::string exported = Dunlin(arguments).out;
    EXPECT_THAT(Of(exported).Collapsed(flags),
                testing::UnorderedElementsAreArray(split(exported, '\n')));
  }
}

TEST_F(CollapsedFile, ShowsProgressOnlyOnATerminal) {
  std::string lines;
  while (lines.size() < 200'000) lines += "a;b 1\n";
  Of(lines);
  // The first part overfills the pipe, so the wait begins after the reading has.
  Strings slow = {"sh", "-c", "(cat $1; sleep 0.8; cat $1 $1) | $0 report -", DunlinPath(),
                  folder_};
  Process hidden(Command{.arguments = slow});
  int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
  ASSERT_EQ(unlockpt(terminal), 0);
  int screen = open(ptsname(terminal), O_WRONLY | O_NOCTTY);
  EXPECT_EQ(
      run(Command{.arguments = slow, .before_exec = [&] { dup2(screen, STDERR_FILENO); }}).status,
      0);
  std::string shown;
  EXPECT_TRUE(eventually([&] {
    for (char byte; read(terminal, &byte, 1) == 1;) shown += byte;
    return shown.ends_with("  \r");
  }));
  EXPECT_THAT(shown, testing::MatchesRegex("(\rReading: [0-9]+ KiB)+\r +\r"));
  EXPECT_EQ(hidden.finish().err, "");
  close(screen);
  close(terminal);
}

class Dice {
 public:
  double Uniform() {
    return erand48(state_);
  }

  // Large means are made of halves, whose chance of no event does not underflow.
  double Poisson(double mean) {
    if (mean > 500) return Poisson(mean / 2) + Poisson(mean / 2);
    double chance = std::exp(-mean), left = Uniform() - chance;
    int count = 0;
    while (left > 0 && chance > 0) left -= chance *= mean / ++count;
    return count;
  }

 private:
  unsigned short state_[3] = {1, 2, 3};
};

// Exactly, over every split of a few samples between sides of unequal length.
TEST(Noise, KeepsItsPromiseForFewSamples) {
  EXPECT_NEAR(noise_deviations(0.05, 1), 1.96, 0.001);
  double deviations = noise_deviations(0.01, 1);
  for (double share : {0.5, 0.1, 0.001}) {
    for (int count = 1; count <= 60; count++) {
      double alarms = 0, chance = std::pow(1 - share, count);
      for (int b = 0; b <= count; b++) {
        observation sides[] = {{1.0 * (count - b), 1, 1 - share}, {1.0 * b, 1, share}};
        if (noise_distance(sides, false) > deviations) alarms += chance;
        chance *= (count - b) * share / ((b + 1) * (1 - share));
      }
      EXPECT_LE(alarms, 0.01) << share << " " << count;
    }
  }
}

// At a loose level, so that a few hundred comparisons can measure it.
TEST(Noise, RarelyAlarmsOverManyRowsAndFindsARegression) {
  constexpr int kRows = 100, kTrials = 300;
  double deviations = noise_deviations(0.1, kRows);
  Dice dice;
  int alarms = 0, lone_alarms = 0, found = 0;
  // B is recorded for twice as long, at five times the interval.
  auto distance = [&](double rate, double growth) {
    observation sides[] = {{dice.Poisson(rate) * 1e7, 1e7, 1},
                           {dice.Poisson(rate * growth * 2 / 5) * 5e7, 5e7, 2}};
    return noise_distance(sides, false);
  };
  for (int trial = 0; trial < kTrials; trial++) {
    double largest = 0;
    for (int row = 1; row <= kRows; row++) largest = std::fmax(largest, distance(1000.0 / row, 1));
    alarms += largest > deviations;
    lone_alarms += largest > noise_deviations(0.1, 1);
    found += distance(1000, 1.4) > deviations;
  }
  EXPECT_LE(alarms, kTrials / 10);
  EXPECT_GE(lone_alarms, kTrials * 9 / 10);
  EXPECT_GE(found, kTrials * 95 / 100);
}

class Diff : public testing::Test {
 protected:
  Outcome Ask(Strings flags = {}) const {
    flags.insert(flags.begin(), {"diff", a_, b_});
    return Dunlin(flags);
  }

  std::string Json(Strings flags = {}) const {
    flags.emplace_back("--json");
    Outcome outcome = Ask(flags);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return outcome.out;
  }

  void Files(const std::string &a, const std::string &b) {
    write_file(a_ = scratch_folder() + "/a", a);
    write_file(b_ = scratch_folder() + "/b", b);
  }

  // Each sample is a record of its own, as the agent writes them.
  static void Burn(Jvm &jvm, const std::string &method, int samples) {
    Stack stack = Calls("a.A.main " + method);
    for (int i = 0; i < samples; i++) jvm.Cpu(stack, 1);
  }

  std::string a_ = scratch_folder(), b_ = scratch_folder();
};

TEST_F(Diff, ShowsWhatGrewAndShrankInTheTimeThatWasRecorded) {
  {
    Jvm jvm(a_);
    Burn(jvm, "a.B.same", 200);
    Burn(jvm, "a.B.grows", 100);
    Burn(jvm, "a.B.gone", 100);
    Burn(jvm.At(10), "a.B.same", 210);
    Burn(jvm.Set("cpu.interval_ns", "20000000"), "a.B.grows", 500);
    Burn(jvm, "a.C.fresh", 100);
    jvm.At(30).Set("cpu.interval_ns", "0").At(99);
  }
  b_ = a_ + "@+10s..";
  a_ += "@..+10s";
  std::string text = Ask().out;
  EXPECT_THAT(text, HasSubstr("Total     400 ms → 705 ms per second: +76.2%, beyond the noise"));
  EXPECT_THAT(text, HasSubstr(R"(
Grew
    Self          A          B     Total          A          B  Method
 +100.0%     100 ms     500 ms   +100.0%     100 ms     500 ms  a.B.grows
  +25.0%          -     100 ms    +25.0%          -     100 ms  a.C.fresh (new)
       -          -          -    +76.2%     400 ms     705 ms  a.A.main

Shrank
    Self          A          B     Total          A          B  Method
  -25.0%     100 ms          -    -25.0%     100 ms          -  a.B.gone (gone)
)"));
  Outcome gated = Ask({"--fail-above", "80%", "--level", "method"});
  ExpectRefusal(gated, 1, "a.B.grows (self) grew by 100.0% of A's total, from 100 ms to 500 ms");
  EXPECT_EQ(gated.warnings().size(), 1);
  ExpectRefusal(Ask({"--fail-above", "100%"}), 0, "passed");
  EXPECT_EQ(JsonAt(Json({"--level", "class", "--per", "run"}), "rows.0.self.b"), "12100000000.0");
  EXPECT_EQ(JsonAt(Json({"--frames", "1"}), "rows.4"), "absent");
  ExpectRefusal(Ask({"--value", "samples"}), 1, "the intervals differ");
  ExpectRefusal(Ask({"--event", "lock"}), 1, "has no lock waits");
  ExpectRefusal(Ask({"--include", "*fresh", "--fail-above", "5%"}), 1, "A is empty");
  ExpectRefusal(Dunlin({"diff", a_}), 2, "which two recordings?");
}

TEST_F(Diff, JudgesNoiseBySamplesAndNotByAmounts) {
  auto record = [](const std::string &folder, uint64_t scale, const std::string &interval) {
    Jvm jvm(folder, {{"alloc.interval_bytes", interval},
                     {"time.enabled", "1"},
                     {"lock.enabled", "1"},
                     {"nativemem.interval_bytes", "1000"}});
    for (uint64_t i = 0; i < scale; i++) jvm.Alloc(Calls("a.A.make"), "byte[]", 1 << 19, 1000);
    jvm.Time(Calls("a.A.make"), {.calls = scale, .ns = scale * kSecond});
    jvm.Sample(EVENT_LOCK, Calls("a.A.make"), {scale * kSecond, scale});
    jvm.Sample(EVENT_NATIVE, Calls("a.A.make"), {scale * 1'000'000, scale * 100'000});
  };
  auto is_real = [&](const Strings &flags) { return JsonAt(Json(flags), "total.significant"); };
  record(a_, 10, "524288");
  record(b_, 15, "524288");
  EXPECT_EQ(is_real({"--event", "alloc"}), "false");
  EXPECT_EQ(is_real({"--event", "lock"}), "false");
  EXPECT_EQ(is_real({"--event", "time"}), "false");
  EXPECT_EQ(is_real({"--event", "time", "--value", "calls"}), "true");
  EXPECT_EQ(is_real({"--event", "nativemem"}), "true");
  ExpectRefusal(Ask({"--event", "alloc", "--fail-above", "5%"}), 0,
                "undecided: there are too few samples");
  record(a_ = scratch_folder(), 10, "1");
  record(b_ = scratch_folder(), 11, "1");
  ExpectRefusal(Ask({"--event", "alloc", "--fail-above", "5%"}), 1,
                "a.A.make (self) grew by 10.0%");
}

TEST_F(Diff, WeighsWhatOneSideLacksByTheOtherSidesSamples) {
  for (const std::string &folder : {a_, b_}) {
    Jvm jvm(folder, {{"lock.enabled", "1"}, {"wall.interval_ns", "10000000"}});
    for (int i = 0; i < 100; i++) {
      jvm.Sample(EVENT_LOCK, Calls("a.A.usual"), {1000, 1});
      jvm.Sample(EVENT_WALL, Calls("a.A.idle"), {1000, 10 * kSecond, WALL_SLEEPING});
      if (folder == a_) continue;
      if (i < 4) jvm.Sample(EVENT_LOCK, Calls("a.A.rare"), {kSecond / 5, 1});
      jvm.Sample(EVENT_WALL, Calls("a.A.busy"), {1, kInterval, WALL_RUNNING});
    }
  }
  auto first_row = [&](const char *event) {
    std::string json = Json({"--event", event});
    return JsonAt(json, "rows.0.name") + " " + JsonAt(json, "rows.0.self.significant");
  };
  EXPECT_EQ(first_row("lock"), "a.A.rare false");
  EXPECT_EQ(first_row("wall"), "a.A.busy true");
}

TEST_F(Diff, DoesNotTakeWhereARangeIsCutForAChange) {
  std::string folder = a_;
  {
    Jvm jvm(folder, Timing());
    for (uint64_t second = 1; second <= 40; second++) {
      jvm.At(second).Time(Calls("a.A.run"), {.calls = second < 20 ? 100U : 200U, .ns = 1000});
    }
  }
  const Strings gate = {"--value", "calls", "--fail-above", "5%"};
  a_ = folder + "@+2.1s..+4.6s";
  b_ = folder + "@+4.6s..+7.1s";
  EXPECT_EQ(JsonAt(Json({"--value", "calls"}), "total.change_percent"), "50.0");
  ExpectRefusal(Ask(gate), 0, "undecided");
  a_ = folder + "@+2s..+12s";
  b_ = folder + "@+22s..+32s";
  ExpectRefusal(Ask(gate), 1, "the total grew by 100.0%");
}

TEST_F(Diff, SeesANewTailAmongFewRequests) {
  auto record = [](const std::string &folder, uint64_t slow) {
    Jvm jvm(folder, {{"span.enabled", "1"}});
    jvm.Took({"a.Api", "handle"}, {{1000, 500 - slow}}, EVENT_SPAN);
    if (slow > 0) jvm.Took({"a.Api", "handle"}, {{kSecond, slow}}, EVENT_SPAN);
  };
  const Strings gate = {"--event", "span", "--fail-above", "50%"};
  record(a_, 0);
  record(b_, 6);
  ExpectRefusal(Ask(gate), 0, "undecided");
  record(b_ = scratch_folder(), 30);
  ExpectRefusal(Ask(gate), 1, "a.Api.handle (p99) grew");
}

TEST_F(Diff, DividesByRequestsAndComparesTheirPercentiles) {
  const Frame handle = {"a.Api", "handle"};
  auto record = [&](const std::string &folder, uint64_t requests, uint64_t slow_ns) {
    Jvm jvm(folder, {{"span.enabled", "1"}, {"counters.enabled", "1"}});
    jvm.Took(handle, {{1000, requests * 95 / 100}, {slow_ns, requests * 5 / 100}}, EVENT_SPAN);
    jvm.Took({"a.Api", "rare"}, {{slow_ns, 3}}, EVENT_SPAN)
        .Sample(EVENT_COUNTER, {handle}, {requests * 3});
    Burn(jvm, "a.B.background", 50);
    Burn(jvm.Span({1, handle, 1000}).In(1), "a.B.work", static_cast<int>(requests / 100));
  };
  record(a_, 10'000, 1'000'000);
  record(b_, 30'000, 2'000'000);
  std::string json = Json({"--per", "request", "--span", "*.handle"});
  EXPECT_EQ(JsonAt(json, "total.a") + " " + JsonAt(json, "total.b"), "100000.0 100000.0");
  EXPECT_EQ(
      JsonAt(Json({"--per", "request", "--span", "*.handle", "--event", "counters"}), "total.b"),
      "3.0");
  ExpectRefusal(Ask({"--per", "request"}), 2,
                "choose the requests with --span: a.Api.handle, a.Api.rare");
  Outcome spans = Ask({"--event", "span", "--fail-above", "50%", "--json"});
  ExpectRefusal(spans, 1, "a.Api.handle (p99) grew by 100.0%");
  EXPECT_EQ(JsonAt(spans.out, "rows.0.p50_ns.change_percent"), "0.0");
  EXPECT_EQ(JsonAt(spans.out, "rows.1.p50_ns.significant"), "false");
  EXPECT_EQ(JsonAt(spans.out, "gate.exceeded.1"), "absent");
}

TEST_F(Diff, ComparesFilesByShareAndWritesTwoColumns) {
  Files("a/A.main;a/B.f_[j] 100\na/A.main;a/B.g 100\n", "a.A.main;a.B.f 300\na.A.main;a.B.h 100\n");
  EXPECT_THAT(split(Ask({"--format", "collapsed"}).out, '\n'),
              testing::UnorderedElementsAre("a.A.main;a.B.f 200 300", "a.A.main;a.B.g 200 0",
                                            "a.A.main;a.B.h 0 100"));
  ExpectRefusal(Ask({"--per", "time"}), 2, "collapsed stacks have no times");
  Files("f 50000000\ng 10000000\nh 10000000\n", "f 10000000\ng 50000000\nh 10000000\n");
  EXPECT_EQ(JsonAt(Json({"--value", "ns"}), "rows.0.self.significant"), "false");
  EXPECT_THAT(JsonAt(Json(), "notes.0"), HasSubstr("taken for samples"));
  Files("a/A.main;a/B.f_[j] 70\n", "");
  ExpectRefusal(Ask(), 1, "is empty");
  {
    Jvm jvm(b_ = scratch_folder());
    Burn(jvm, "a.B.f", 5);
  }
  EXPECT_THAT(Ask().out, HasSubstr("No method changed.\n"));
}

TEST_F(Diff, GatePassesTheSameProgramAndFailsAPlantedRegression) {
  Dice dice;
  auto run_program = [&](double samples, double slowdown) {
    std::string stacks;
    for (int i = 1; i <= 200; i++) {
      double count = dice.Poisson(samples / 6 / i * (i == 4 ? slowdown : 1));
      stacks += "a.A.main;a.A.part" + std::to_string(i % 7) + ";a.B.m" + std::to_string(i) + " " +
                std::to_string(std::lround(count)) + "\n";
    }
    return stacks;
  };
  for (long trial = 0; trial < sized(8, 500); trial++) {
    double samples = 50 << trial % 4 * 2;
    std::string first = run_program(samples, 1);
    Files(first, run_program(samples * 3, 1));
    EXPECT_EQ(Ask({"--fail-above", "0"}).status, 0) << trial;
  }
  std::string base = run_program(20'000, 1);
  Files(base, run_program(20'000, 3));
  Outcome outcome = Ask({"--fail-above", "5%", "--json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(JsonAt(outcome.out, "gate.exceeded.0.name"), "a.B.m4");
  EXPECT_EQ(JsonAt(outcome.out, "gate.exceeded.1.name"), "a.A.part4");
  Files(base, run_program(20'000, 1.5));
  ExpectRefusal(Ask({"--fail-above", "5%"}), 0, "passed: nothing grew by more than 5% as shares");
}

}  // namespace
