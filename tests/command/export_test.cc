#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <sstream>

#include "dunlin_paths.h"
#include "tests/command/fixture.h"

namespace {

using namespace std::string_literals;

class Export : public CommandTest {
 protected:
  std::string Pprof(Strings flags, const Strings &pprof_flags) {
    flags.insert(flags.end(), {"-o", file_});
    Answer("export", flags);
    Strings command = {DUNLIN_PPROF, "-symbolize=none"};
    command.insert(command.end(), pprof_flags.begin(), pprof_flags.end());
    command.push_back(file_);
    return output_of(command);
  }

  // In the form of Rows.
  Strings PprofTop(const Strings &flags, const std::string &unit) {
    std::string top = Pprof(flags, {"-top", "-nodefraction=0", "-nodecount=0", "-unit=" + unit});
    Strings rows;
    for (const std::string &line : split(top.substr(top.find("cum%\n") + 5), '\n')) {
      std::istringstream columns(line);
      std::string self, total, share, name;
      std::getline(columns >> self >> share >> share >> total >> share >> std::ws, name);
      rows.push_back(name + " " + std::to_string(std::stoll(self)) + " " +
                     std::to_string(std::stoll(total)));
    }
    return rows;
  }

  Outcome ExportWith(const Strings &flags, const std::function<void()> &before_exec) {
    Strings arguments = {DunlinPath(), "export", folder_};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return run(Command{.arguments = arguments, .before_exec = before_exec});
  }

  void RecordMixture() {
    Jvm jvm(folder_);
    for (int i = 1; i <= 500; i++) {
      Stack stack = Calls("Main.main a.B$C.<init> a.D.m" + std::to_string(i % 37) + " a.D.m" +
                          std::to_string(i % 11));
      jvm.On("t" + std::to_string(i % 2)).Alloc(stack, i % 3 ? "byte[]" : "a.D", 24 * i, i);
      jvm.Cpu(stack + Frame{"libjvm.so", "Table<int>::operator()", FRAME_JVM}, i % 7).Cpu(stack, 1);
    }
  }

  std::string file_ = scratch_folder() + "/profile.pb.gz";
};

TEST_F(Export, PprofAgreesWithReport) {
  RecordMixture();
  const char *const units[][2] = {
      {"samples", "count"}, {"ns", "ns"}, {"bytes", "B"}, {"objects", "count"}};
  for (const auto &[value, unit] : units) {
    Strings rows = Rows({"--view", "flat", "--value", value});
    ASSERT_GE(rows.size(), 40U);
    EXPECT_THAT(PprofTop({"--value", value}, unit), testing::UnorderedElementsAreArray(rows));
  }
}

TEST_F(Export, PprofHasTheUsualTypesAndCarriesLinesAndGroups) {
  Jvm(folder_).On("worker").Cpu({{"A", "f", FRAME_C2, 12}}, 3);
  std::string raw = Pprof({"--lines", "--by", "thread"}, {"-raw"});
  for (const char *part :
       {"PeriodType: cpu nanoseconds", "Period: 10000000", "Duration: 1s",
        "samples/count cpu/nanoseconds", "thread:[worker]", "A.f Source.java:12"}) {
    EXPECT_THAT(raw, HasSubstr(part));
  }
  EXPECT_THAT(Pprof({"--event", "alloc"}, {"-raw"}),
              HasSubstr("alloc_objects/count alloc_space/bytes"));
}

TEST_F(Export, PprofHasTimedCallsInTheirUnits) {
  Jvm(folder_, Timing())
      .Time(Calls("a.A.f"), {.calls = 2, .ns = 700, .gc_ns = 50, .probe_ns = 9})
      .Time(Calls("a.A.f a.A.g"), {.calls = 5});
  std::string raw = Pprof({"--event", "time"}, {"-raw"});
  EXPECT_THAT(raw, HasSubstr("calls/count gc/nanoseconds probes/nanoseconds wall/nanoseconds\n"));
  EXPECT_THAT(raw, testing::ContainsRegex(" 2 +50 +9 +700: "));
  EXPECT_THAT(PprofTop({"--value", "calls"}, "count"), ElementsAre("a.A.g 5 5", "a.A.f 2 7"));
  Jvm(folder_, Timing("both")).Time(Calls("a.A.f"), {.calls = 1, .ns = 90, .cpu_ns = 40});
  EXPECT_THAT(PprofTop({"--value", "cpu-ns"}, "ns"), ElementsAre("a.A.f 40 40"));
}

TEST_F(Export, AnEstimateSaysSoInEveryFormat) {
  Jvm(folder_).Cpu(Calls("A.f"), 3);
  Outcome collapsed = Ask("export", {"--event=time", "--format=collapsed", "--by=thread"});
  EXPECT_EQ(collapsed.out, "main;[estimate];A.f 30000000\n");
  EXPECT_THAT(collapsed.err, HasSubstr("an estimate from CPU samples"));
  std::string raw = Pprof({"--event", "time"}, {"-raw"});
  EXPECT_THAT(raw, HasSubstr("Comment: An estimate from CPU samples"));
  EXPECT_THAT(raw, HasSubstr("samples/count estimated_time/nanoseconds\n"));
  std::string hprof = Answer("export", {"--event=time", "--format=hprof-text"});
  EXPECT_THAT(hprof, HasSubstr("CPU TIME is an estimate"));
  EXPECT_THAT(hprof, HasSubstr("   1 100.00% 100.00%       0 300001 A.f\n"));
}

TEST_F(Export, HprofHasTheClassicTablesWithSharedTraces) {
  Stack stack = {{"a.A", "f", FRAME_C2, 7}, {"a.A", "g", FRAME_C2, 12}};
  Jvm(folder_, Timing("both"))
      .Cpu(stack, 3)
      .Cpu({{"libc.so.6", "read", FRAME_NATIVE}}, 1)
      .Alloc(stack, "byte[]", 3000, 20)
      .Alloc(stack, "a.A", 1000, 5)
      .Time({stack[0]}, {.calls = 1, .ns = 900'000'000, .cpu_ns = 10'000'000})
      .Time(stack, {.calls = 250, .ns = 100'000'000, .cpu_ns = 90'000'000});
  std::string hprof = Answer("export", {"--format", "hprof-text"});
  EXPECT_THAT(hprof, testing::StartsWith("JAVA PROFILE 1.0.1, created Sun Mar  1 03:00:01 2026\n"));
  EXPECT_THAT(hprof, Not(HasSubstr("wall")));
  EXPECT_EQ(hprof.substr(hprof.find("--------\n")),
            "--------\n\n"
            "TRACE 300001:\n\ta.A.g(Source.java:12)\n\ta.A.f(Source.java:7)\n"
            "TRACE 300002:\n\tread(<Unknown Source>:Unknown line)\n"
            "TRACE 300003:\n\ta.A.f(Source.java:7)"
            R"(
SITES BEGIN (ordered by allocated bytes) Sun Mar  1 03:00:01 2026
          percent          live          alloc'ed  stack class
 rank   self  accum     bytes objs     bytes  objs trace name
    1 75.00% 75.00%         0    0      3000    20 300001 byte[]
    2 25.00% 100.00%         0    0      1000     5 300001 a.A
SITES END
CPU SAMPLES BEGIN (total = 4) Sun Mar  1 03:00:01 2026
rank   self  accum   count trace method
   1 75.00% 75.00%       3 300001 a.A.g
   2 25.00% 100.00%       1 300002 read
CPU SAMPLES END
CPU TIME (ms) BEGIN (total = 100) Sun Mar  1 03:00:01 2026
rank   self  accum   count trace method
   1 90.00% 90.00%     250 300001 a.A.g
   2 10.00% 100.00%       1 300003 a.A.f
CPU TIME (ms) END
)");
}

TEST_F(Export, HprofCutsTracesAndRowsAndOwnsUpToWallTime) {
  Jvm(folder_, Timing())
      .Time(Calls("a.A.one a.A.b a.A.c a.A.d a.A.e"), {.calls = 1, .ns = kSecond})
      .Time(Calls("a.A.two a.A.b a.A.c a.A.d a.A.e"), {.calls = 2, .ns = kSecond})
      .Time(Calls("a.A.quick"), {.calls = 1'000'000})
      .On("a \"b\"")
      .Time(Calls("a.A.rare"), {.calls = 1, .ns = 1000});
  auto hprof = [&](Strings flags) {
    flags.insert(flags.end(), {"--format=hprof-text", "--event=time"});
    return Answer("export", flags);
  };
  std::string usual = hprof({});
  for (const char *part : {"CPU TIME is wall time", "leaves out 1 row", "(total = 2000)",
                           "      3 300001 a.A.e\n", "1000000 300002 a.A.quick\n"}) {
    EXPECT_THAT(usual, HasSubstr(part));
  }
  EXPECT_THAT(usual, Not(testing::ContainsRegex("a.A.one|a.A.rare|SITES|CPU SAMPLES")));
  EXPECT_THAT(hprof({"--cutoff=1%"}), Not(HasSubstr("a.A.quick")));
  std::string whole = hprof({"--cutoff=0", "--frames=5", "--by=thread"});
  for (const char *part :
       {"50.00% 50.00%       1 300001 a.A.e\n", "\ta.A.two(",
        R"(id = 200002, name="a \u0022b\u0022")", "TRACE 300003: (thread=200002)\n\ta.A.rare("}) {
    EXPECT_THAT(whole, HasSubstr(part));
  }
}

TEST_F(Export, DropsNothingUnlessAskedAndThenSaysSo) {
  Jvm(folder_).Cpu(Calls("A.hot"), 999'999).Cpu(Calls("A.hot A.rare"), 1);
  EXPECT_THAT(Collapsed(), ElementsAre("A.hot 999999", "A.hot;A.rare 1"));
  Outcome outcome = Ask("export", {"--format=collapsed", "--cutoff=1%"});
  EXPECT_EQ(outcome.out, "A.hot 999999\n");
  EXPECT_THAT(outcome.err, HasSubstr("left out <0.1%"));
}

TEST_F(Export, TheDeepestStackComesOutWhole) {
  Jvm(folder_).Cpu(Stack(65'536, {"A", "f"}), 1);
  EXPECT_EQ(Collapsed().at(0).size(), 4U * 65'536 + 1);
  EXPECT_THAT(PprofTop({"--value", "samples"}, "count"), ElementsAre("A.f 1 1"));
}

TEST_F(Export, OddNamesStayText) {
  // The right-to-left override is spelled in pieces so that linters do not take it for a trick.
  const std::string odd = "漢𝒳;\n\x1b[2J\0\xc2\x9b\xe2"s + "\x80\xae%s";
  const std::string shown = R"(漢𝒳;\u000a\u001b[2J\u0000\u009b\u202e%s)";
  const std::string huge(60'000, 'x');
  Jvm(folder_, {{"service", "\x1b]0;\xff"}, {"label.\x1b", "\n"}})
      .On(odd)
      .Cpu({{"A", odd}}, 2)
      .Cpu({{"A", huge}}, 1);

  const std::string collapsed = R"(漢𝒳\u003b\u000a\u001b[2J\u0000\u009b\u202e%s)";
  EXPECT_THAT(Collapsed({"--by", "thread"}),
              ElementsAre(collapsed + ";A." + huge + " 1", collapsed + ";A." + collapsed + " 2"));
  EXPECT_THAT(Rows(), ElementsAre("A." + odd + " 2 2", "A." + huge + " 1 1"));
  EXPECT_THAT(PprofTop({"--value", "samples"}, "count"),
              ElementsAre("A." + shown + " 2 2", "A." + huge + " 1 1"));
  std::string report = Answer("report", {"--by", "thread"});
  EXPECT_THAT(report, HasSubstr("Thread " + shown + ":"));
  EXPECT_THAT(report, HasSubstr("x… (60002 bytes in all)\n"));
  for (const std::string &output :
       {report, Answer("info"), Answer("info", {"--json"}), Answer("report", {"--json"}),
        Answer("export", {"--format=hprof-text", "--by=thread"}),
        Ask("report", {"--\x1b\xff"}).err}) {
    EXPECT_EQ(output.find_first_of("\x1b\xff\0"s), std::string::npos) << output.substr(0, 1000);
  }
}

// tests/exports reads these, but not under the sanitizers.
TEST_F(Export, JfrAndSpeedscopeComeOutTheSameEachTime) {
  RecordMixture();
  Stack waiting = Calls("Main.main") + Frame{"a.L", "", FRAME_CLASS};
  Jvm(folder_, {{"lock.enabled", "1"}, {"wall.interval_ns", "1000"}})
      .Sample(EVENT_LOCK, waiting, {700, 3})
      .Sample(EVENT_WALL, {}, {2, 2000, WALL_IN_IO})
      .Sample(EVENT_GC, {}, {90, 2, 2})
      .At(400)
      .Sample(EVENT_LOCK, waiting, {kSecond, 0});
  for (const char *format : {"jfr", "speedscope"}) {
    const Strings flags = {"--format", format, "--exclude", "a.D.m3"};
    std::string file = Answer("export", flags);
    EXPECT_THAT(file, HasSubstr("m36"));
    EXPECT_EQ(Answer("export", flags), file);
  }
}

TEST_F(Export, KeepsBinaryOffTheTerminal) {
  RecordMixture();
  int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  ASSERT_EQ(unlockpt(terminal), 0);
  Outcome outcome =
      ExportWith({"--format", "pprof"}, [&] { dup2(open(ptsname(terminal), O_WRONLY), 1); });
  close(terminal);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("give -o FILE"));
}

TEST_F(Export, AFullDiskFailsAndLeavesNoHalfFile) {
  RecordMixture();
  Outcome full =
      ExportWith({"--format", "collapsed"}, [] { dup2(open("/dev/full", O_WRONLY), 1); });
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.warnings(), ElementsAre(HasSubstr("No space left on device")));
  Outcome limited = ExportWith({"-o", file_}, [] {
    rlimit limit = {1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
  });
  EXPECT_EQ(limited.status, 1);
  EXPECT_THAT(limited.err, HasSubstr("File too large"));
  EXPECT_FALSE(std::filesystem::exists(file_));
}

TEST_F(Export, AReaderThatLeftIsNoError) {
  RecordMixture();
  Outcome outcome = ExportWith({"--format", "collapsed"}, [] {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) == 0) dup2(ends[1], 1);
  });
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out + outcome.err, "");
}

TEST_F(Export, AFailedQueryLeavesAnExistingFileAlone) {
  write_file(file_, "precious");
  EXPECT_EQ(Ask("export", {"-o", file_}).status, 1);
  EXPECT_EQ(read_file(file_), "precious");
  EXPECT_THAT(Ask("export").err, HasSubstr("Give --format collapsed|pprof"));
}

}  // namespace
