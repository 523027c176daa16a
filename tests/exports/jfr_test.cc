// JFR files, as the JDK's tools and JMC's parser read them.
#include <algorithm>
#include <set>

#include "dunlin_paths.h"
#include "tests/exports/made_up.h"

namespace {

using namespace std::string_literals;
using std::to_string;
using testing::IsEmpty;
using Amounts = std::map<std::string, uint64_t>;

constexpr uint64_t kMs = 1'000'000;
constexpr char kSample[] = "jdk.ExecutionSample", kWall[] = "profiler.WallClockSample",
               kAllocation[] = "jdk.ObjectAllocationSample", kMonitor[] = "jdk.JavaMonitorEnter",
               kPark[] = "jdk.ThreadPark", kPause[] = "jdk.GCPhasePause";

// As in Event.java.
struct Event {
  std::string type;
  int64_t start_ns;  // since kStart
  uint64_t amount, samples;
  std::string thread;
  uint64_t tid;
  std::string detail;
  bool is_truncated;
  Strings frames;
};

using Events = std::vector<Event>;

Frame Class(const std::string &name) {
  return {name, "", FRAME_CLASS};
}

Events Only(const std::string &type, Events events) {
  std::erase_if(events, [&](const Event &event) { return event.type != type; });
  return events;
}

// `MS_SINCE_START AMOUNT DETAIL` for each.
Strings Briefly(const std::string &type, const Events &events) {
  Strings lines;
  for (const Event &event : Only(type, events)) {
    lines.push_back(to_string(event.start_ns / int64_t{kMs}) + " " + to_string(event.amount) + " " +
                    event.detail);
  }
  return lines;
}

class Jfr : public CommandTest {
 protected:
  static void SetUpTestSuite() {
    std::string jars;
    for (const char *name : {"readers", "common", "flightrecorder"}) {
      jars += runfile("tests/exports/"s + name + ".jar") + ":";
    }
    readers_ = new Process({.arguments = {DUNLIN_JDK_PREFIX "25/bin/java", "-XX:+UseSerialGC",
                                          "-XX:TieredStopAtLevel=1", "-cp", jars, "Readers"}});
  }

  static void TearDownTestSuite() {
    delete readers_;
  }

  // What the JDK's parser and JMC's agree on.
  Events Read(const Strings &flags = {}) {
    file_ = scratch_folder() + "/events.jfr";
    Outcome outcome = Ask("export", With(flags, {"-o", file_}));
    EXPECT_EQ(outcome.status, 0) << outcome;
    said_ = outcome.err;
    readers_->send(file_);
    readers_->await_output("read " + file_);
    EXPECT_EQ(readers_->so_far().err, "");
    std::string listed = read_file(file_ + ".jdk");
    EXPECT_EQ(read_file(file_ + ".jmc"), listed);
    Events events;
    for (const std::string &line : split(listed, '\n')) {
      Strings fields = split(line, '\t');
      events.push_back({fields.at(0), std::stoll(fields.at(1)) - int64_t{kStart},
                        std::stoull(fields.at(2)), std::stoull(fields.at(3)), fields.at(4),
                        std::stoull(fields.at(5)), fields.at(6), fields.at(7) == "true",
                        Strings(fields.begin() + 8, fields.end())});
    }
    return events;
  }

  std::string Tool(int jdk, const Strings &arguments) const {
    return output_of(With(With({DUNLIN_JDK_PREFIX + to_string(jdk) + "/lib/jvm/bin/jfr",
                                "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"},
                               arguments),
                          {file_}));
  }

  // JFR has a class for every frame, so only what follows a name's last dot is compared.
  static std::string Tail(const std::string &name) {
    return name.substr(name.rfind('.') + 1);
  }

  // By thread and stack, which add up to the report's total.
  Amounts Reported(const std::string &event, const std::string &value, Strings flags) const {
    flags = With(flags, {"--event", event, "--value", value});
    Amounts amounts;
    uint64_t total = 0;
    for (const std::string &line : Collapsed(With(flags, {"--by", "thread", "--lines"}))) {
      std::string stack;
      for (const std::string &name : split(line.substr(0, line.rfind(' ')), ';')) {
        stack += Tail(name) + ";";
      }
      amounts[stack] += std::stoull(line.substr(line.rfind(' ')));
      total += std::stoull(line.substr(line.rfind(' ')));
    }
    EXPECT_EQ(JsonAt(Answer("report", With(flags, {"--json"})), "total"), to_string(total));
    return amounts;
  }

  static Amounts Exported(const Events &events, const std::set<std::string> &types,
                          uint64_t Event::*value) {
    Amounts amounts;
    for (const Event &event : events) {
      if (!types.contains(event.type) || event.*value == 0) continue;
      std::string stack;
      for (const std::string &frame : event.frames) {
        std::string line = to_string(std::stoul(frame.substr(frame.rfind(':') + 1)));
        stack.insert(
            0, Tail(frame.substr(0, frame.rfind('('))) + (line == "0" ? "" : ":" + line) + ";");
      }
      bool has_class = event.detail != "null" && !event.detail.starts_with("STATE_");
      amounts[Tail(event.thread) + ";" + stack + (has_class ? Tail(event.detail) + ";" : "")] +=
          event.*value;
    }
    return amounts;
  }

  Events ExpectAgreement(const Strings &flags, bool has_allocations = true) {
    SCOPED_TRACE(testing::PrintToString(flags));
    Events events = Read(flags);
    EXPECT_THAT(Only(kSample, events), Not(IsEmpty()));
    EXPECT_EQ(Exported(events, {kSample}, &Event::samples), Reported("cpu", "samples", flags));
    EXPECT_EQ(Exported(events, {kWall}, &Event::samples), Reported("wall", "samples", flags));
    EXPECT_EQ(Exported(events, {kWall}, &Event::amount), Reported("wall", "ns", flags));
    EXPECT_EQ(Exported(events, {kMonitor, kPark}, &Event::amount), Reported("lock", "ns", flags));
    EXPECT_EQ(Exported(events, {kMonitor, kPark}, &Event::samples),
              Reported("lock", "count", flags));
    if (has_allocations) {
      EXPECT_EQ(Exported(events, {kAllocation}, &Event::amount), Reported("alloc", "bytes", flags));
    }
    return events;
  }

  static inline Process *readers_;
  std::string file_, said_;
};

TEST_F(Jfr, HasEachEventWithItsTimeThreadAndFrames) {
  Stack stack = {{"a.b.Main", "main", FRAME_INTERPRETED, 3, "([Ljava/lang/String;)V"},
                 {"a.b.A$B", "<init>", FRAME_C1, 40},
                 {"Top", "f", FRAME_C2, 70'000, "(IJ)Z"},
                 {"a.C", "g", FRAME_INLINED, 5},
                 {"a.C", "read0", FRAME_JAVA_NATIVE},
                 {"", "vtable chunks", FRAME_STUB},
                 {"libjvm.so", "Table<int>::operator()", FRAME_JVM},
                 {"[vdso]", "gettime", FRAME_NATIVE}};
  Stack locking = Calls("a.A.f java.util.concurrent.locks.ReentrantLock.lock");
  Jvm(folder_, Waiting({{"command", "a.b.Main 7"}}))
      .On("worker")
      .At(2)
      .Cpu(stack, 3)
      .Sample(EVENT_CPU, stack, {0, 900})
      .Sample(EVENT_WALL, stack, {4, 41 * kMs, WALL_IN_IO})
      .Sample(EVENT_WALL, stack, {0, 2 * kMs, WALL_RUNNING})
      .Sample(EVENT_WALL, stack, {1, 10 * kMs, WALL_PAUSED})
      .Sample(EVENT_WALL, stack, {2, 20 * kMs, WALL_SLEEPING})
      .Alloc(stack, "long[][]", 1ULL << 40, 2)
      .Alloc(stack, "a.b.A$B[]", 24, 1)
      .Sample(EVENT_LOCK, Calls("a.A.f") + Class("a.Drawer"), {30 * kMs + 1, 3})
      .Sample(EVENT_LOCK, locking + Class("a.Segment"), {500 * kMs, 1})
      .Sample(EVENT_GC, {}, {8 * kMs, 2, 9});
  Events events = Read();
  EXPECT_EQ(said_, "");
  EXPECT_THAT(Briefly(kSample, events),
              ElementsAre("1980 0 STATE_DEFAULT", "1990 0 STATE_DEFAULT", "2000 0 STATE_DEFAULT"));
  EXPECT_THAT(Briefly(kWall, events),
              ElementsAre("1959 41000000 STATE_IO", "1980 20000000 STATE_SLEEPING",
                          "1990 10000000 STATE_BLOCKED", "1998 2000000 STATE_RUNNABLE"));
  EXPECT_THAT(Briefly(kAllocation, events),
              ElementsAre("2000 1099511627776 long[][]", "2000 24 a.b.A$B[]"));
  EXPECT_THAT(
      Briefly(kMonitor, events),
      ElementsAre("1970 10000000 a.Drawer", "1980 10000000 a.Drawer", "1989 10000001 a.Drawer"));
  EXPECT_THAT(Briefly(kPark, events), ElementsAre("1500 500000000 a.Segment"));
  EXPECT_THAT(Briefly(kPause, events),
              ElementsAre("2000 4000000 GC Pause", "2004 4000000 GC Pause"));
  EXPECT_THAT(Briefly("jdk.JVMInformation", events), ElementsAre("0 0 a.b.Main 7"));
  EXPECT_THAT(Briefly("jdk.ActiveSetting", events), ElementsAre("0 0 10 ms", "0 0 10 ms"));
  for (const char *type : {kSample, kWall, kAllocation}) {
    Event event = Only(type, events).at(0);
    EXPECT_EQ(event.thread + " " + to_string(event.tid), "worker 100");
    EXPECT_FALSE(event.is_truncated);
    EXPECT_THAT(
        event.frames,
        ElementsAre("(vdso).gettime()V:0 NATIVE", "libjvm.so.Table<int>::operator()()V:0 CPP",
                    ".vtable chunks()V:0 NATIVE", "a.C.read0()V:0 NATIVE", "a.C.g()V:5 INLINED",
                    "Top.f(IJ)Z:70000 JIT COMPILED", "a.b.A$B.<init>()V:40 C1 COMPILED",
                    "a.b.Main.main([Ljava/lang/String;)V:3 INTERPRETED"));
  }
  for (int jdk : sized(0, 1) ? std::vector{11, 17, 21, 25} : std::vector{25}) {
    std::string printed = Tool(jdk, {"print", "--stack-depth", "10"});
    for (const char *part : {"a.b.Main.main(String[]) line: 3", "weight = 1.0 TB",
                             "objectClass = long[][]", "duration = 500", "gcId = 8"}) {
      EXPECT_THAT(printed, HasSubstr(part)) << jdk;
    }
  }

  events = Read({"--event", "wall"});
  EXPECT_THAT(
      Briefly(kSample, events),
      ElementsAre("1969 0 STATE_IO", "1979 0 STATE_IO", "1989 0 STATE_IO", "1990 0 STATE_SLEEPING",
                  "2000 0 STATE_BLOCKED", "2000 0 STATE_IO", "2000 0 STATE_SLEEPING"));
  EXPECT_EQ(events.size(), 7U + 2);
  events = Read({"--event", "gc"});
  EXPECT_EQ(Only(kPause, events).size() + 1, events.size());
}

TEST_F(Jfr, AgreesWithReportOverSeveralJvmsAndSegmentsUnderEachSelector) {
  for (uint64_t pid : {1, 2}) {
    Jvm jvm(folder_, Waiting({{"pid", to_string(pid)}}));
    for (uint64_t i = 1; i <= 40; i++) {
      // The JVMs give the same ids to different threads and stacks.
      uint64_t n = i * (2 * pid + 5);
      Stack stack = Calls("a.A.run a.B.m" + to_string(n % 5)) +
                    Frame{"a.C", "m" + to_string(n % 3), FRAME_C2, uint32_t(n % 4)};
      Frame name = {"", i % 4 ? "GET" : "PUT", FRAME_LABEL};
      jvm.At(20 * i).On("t" + to_string((i + pid) % 3)).In(i).Cpu(stack, n % 4);
      jvm.Sample(EVENT_WALL, stack, {n % 6, n * kMs, n % WALL_STATES});
      jvm.Sample(EVENT_LOCK, stack + Class("a.L" + to_string(n % 2)), {1001 * n, 1 + n % 3});
      jvm.Alloc(stack, n % 2 ? "byte[]" : "a.D", 24 * n, n);
      jvm.Span({i, name, n * kMs}).Took(name, {{n * kMs, 1}}, EVENT_SPAN);
      jvm.In(0).Cpu({}, 1).Sample(EVENT_LOCK, {{"", "[overflow]", FRAME_MARK}}, {n, 1});
    }
  }
  ASSERT_GE(files_in(folder_).size(), 6U);
  std::map<uint64_t, std::set<std::string>> names;
  for (const Event &event : Only(kSample, ExpectAgreement({}))) {
    names[event.tid].insert(event.thread);
  }
  EXPECT_EQ(names.size(), 6U);
  for (const auto &[tid, of_tid] : names) EXPECT_EQ(of_tid.size(), 1U) << tid;

  for (const Event &event : ExpectAgreement({"--from=+100s", "--to=+400s", "--jvm=2"})) {
    if (event.type == kMonitor) continue;
    EXPECT_GE(event.start_ns, int64_t{100 * kSecond}) << event.type;
    EXPECT_LT(event.start_ns, int64_t{400 * kSecond}) << event.type;
  }
  ExpectAgreement({"--thread=t1", "--thread=t2", "--include=a.B.m1", "--include=a.C.m0",
                   "--exclude=byte[]", "--exclude=a.B.m3"});
  ExpectAgreement({"--span=GET", "--slower-than=100ms"});
  EXPECT_THAT(said_, HasSubstr("GET slower than 100 ms"));
}

TEST_F(Jfr, ALongWaitIsOneEvent) {
  Stack stack = Calls("a.A.f") + Class("a.Drawer");
  {
    Jvm jvm(folder_, Waiting());
    jvm.At(1).Sample(EVENT_LOCK, stack, {kMs, 1}).At(50).Sample(EVENT_LOCK, stack, {kSecond, 1});
    for (uint64_t second = 100; second <= 1000; second += 50) {
      jvm.At(second).Sample(EVENT_LOCK, stack, {50 * kSecond, 0});
    }
    jvm.At(1001).Sample(EVENT_LOCK, stack, {2 * kMs, 1}).At(1400).At(1401);
  }
  ASSERT_GE(files_in(folder_).size(), 4U);
  EXPECT_THAT(Briefly(kMonitor, Read()),
              ElementsAre("999 1000000 a.Drawer", "49000 951000000000 a.Drawer",
                          "1000998 2000000 a.Drawer"));
  EXPECT_THAT(Briefly(kMonitor, Read({"--from=+200s", "--to=+401s"})),
              ElementsAre("150000 250000000000 a.Drawer"));
}

TEST_F(Jfr, TheWaitsOfManyVirtualThreadsDoNotBecomeOne) {
  Stack stack = Calls("a.A.f") + Class("a.Drawer");
  {
    Jvm jvm(folder_, Waiting());
    jvm.On("[virtual threads]").At(1).Sample(EVENT_LOCK, stack, {9 * kSecond, 9});
    jvm.At(2).Sample(EVENT_LOCK, stack, {10 * kSecond, 1});
    for (uint64_t second : {3, 4, 400, 401})
      jvm.At(second).Sample(EVENT_LOCK, stack, {10 * kSecond, 0});
  }
  Events events = Only(kMonitor, Read());
  EXPECT_EQ(Exported(events, {kMonitor}, &Event::amount), Reported("lock", "ns", {}));
  for (const Event &event : events) EXPECT_LE(event.amount, 1500 * kMs);
}

TEST_F(Jfr, SaysThatChosenRequestsHaveNoExactCounts) {
  const Frame name = {"a.Api", "handle"};
  Jvm(folder_, Waiting({{"alloc.interval_bytes", "1"}, {"alloc.exact", "true"}}))
      .Alloc({name}, "byte[]", 24, 1)
      .In(1)
      .Cpu({name}, 1)
      .Span({1, name, kMs})
      .Took(name, {{kMs, 1}}, EVENT_SPAN)
      .At(1);
  EXPECT_EQ(Only(kSample, Read({"--span=*"})).size(), 1U);
  EXPECT_THAT(said_, HasSubstr("exact allocation counts are in no span"));
}

TEST_F(Jfr, TheJdksViewsAndAsyncProfilersConverterAddUpSeveralJvms) {
  for (const char *pid : {"1", "2"}) {
    Jvm(folder_, {{"pid", pid}})
        .Cpu(Calls("a.A.main a.B.only"s + pid), 3)
        .Cpu(Calls("a.A.main a.B.both"), 7)
        .At(1);
  }
  Read();
  EXPECT_THAT(Tool(25, {"view", "hot-methods"}),
              testing::ContainsRegex(R"(a.B.both\(\) +14 +70.00%)"));
  std::string stacks = scratch_folder() + "/converted.collapsed";
  output_of({DUNLIN_JDK_PREFIX "25/bin/java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-jar",
             getenv("CONVERTER"), "--cpu", file_, stacks});
  folder_ = stacks;
  EXPECT_THAT(Collapsed(),
              ElementsAre("a.A.main;a.B.both 14", "a.A.main;a.B.only1 3", "a.A.main;a.B.only2 3"));
}

TEST_F(Jfr, AgreesWithReportOnRealRecordings) {
  folder_ = KeptRecording("requests");
  EXPECT_EQ(Only(kMonitor, ExpectAgreement({}, false)).size(), 1U);
  folder_ = KeptRecording("memory");
  Events events = Read();
  EXPECT_EQ(Exported(events, {kAllocation}, &Event::amount), Reported("alloc", "bytes", {}));
  uint64_t paused = 0;
  for (const Event &pause : Only(kPause, events)) paused += pause.amount;
  EXPECT_EQ(JsonAt(Answer("report", {"--event=gc", "--json"}), "total"), to_string(paused));
}

TEST_F(Jfr, OddNamesStayTextAndATruncatedStackSaysSo) {
  const std::string shown = R"(漢𝒳;"\u000a\u001b[2J\u0000\u202e</script>)", huge(60'000, 'x');
  Jvm(folder_)
      .On("")
      .Cpu({{"", "[truncated]", FRAME_MARK}, {"[", huge, FRAME_C2, 1, "broken"}}, 1)
      .On(Odd())
      .Alloc({{"A", Odd()}}, "漢.𝒳[]", 16, 1)
      .Alloc({}, "[]", 8, 1);
  Events events = Read();
  Event cut = Only(kSample, events).at(0);
  EXPECT_TRUE(cut.is_truncated);
  EXPECT_EQ(cut.thread, "");
  EXPECT_THAT(cut.frames,
              ElementsAre("(." + huge + "()V:1 JIT COMPILED", ".[truncated]()V:0 NATIVE"));
  EXPECT_THAT(Briefly(kAllocation, events), ElementsAre("0 16 漢.𝒳[]", "0 8 ()"));
  events = Only(kAllocation, events);
  EXPECT_EQ(events.at(0).thread, shown);
  EXPECT_THAT(events.at(0).frames, ElementsAre("A." + shown + "()V:0 JIT COMPILED"));
  EXPECT_THAT(events.at(1).frames, ElementsAre(".[unknown: no stack]()V:0 NATIVE"));
  EXPECT_THAT(Tool(11, {"print"}), HasSubstr(huge));
}

TEST_F(Jfr, TheDeepestStacksComeOutWholeInSeveralChunks) {
  {
    Jvm jvm(folder_, Waiting());
    jvm.Sample(EVENT_LOCK, Calls("a.A.f") + Class("a.L"), {50, 2});
    // Long names are the quickest way to fill a chunk.
    Stack wide;
    for (int i = 0; i < 290; i++) wide.push_back({"A", to_string(i) + std::string(60'000, 'x')});
    jvm.Cpu(Calls("a.A.f"), 1).At(1).Cpu(wide, 1).At(2).Cpu(Stack(65'536, {"a.A", "f"}), 1);
  }
  Events events = Read();
  EXPECT_THAT(Briefly(kMonitor, events), ElementsAre("0 25 a.L", "0 25 a.L"));
  EXPECT_THAT(Only(kMonitor, events).at(1).frames, ElementsAre("a.A.f()V:0 JIT COMPILED"));
  Strings stacks;
  for (const Event &event : Only(kSample, events)) stacks.push_back(event.frames.at(0));
  EXPECT_THAT(stacks, ElementsAre("a.A.f()V:0 JIT COMPILED", "290 frames", "65536 frames"));
  std::string bytes = read_file(file_);
  size_t chunks = 0;
  for (size_t at = 0; (at = bytes.find("FLR\0"s, at)) != std::string::npos; at++) chunks++;
  EXPECT_GT(chunks, files_in(folder_).size());
}

TEST_F(Jfr, AnEmptySelectionIsAFileWithoutSamples) {
  Jvm(folder_).Cpu(Calls("a.A.f"), 1).At(5).Set("cpu.interval_ns", "250000").At(6);
  EXPECT_THAT(Only(kSample, Read({"--thread=nobody", "--to=+2s"})), IsEmpty());
  EXPECT_THAT(said_, HasSubstr("no samples match"));
  EXPECT_THAT(Read({"--from=+1h"}), IsEmpty());
  EXPECT_THAT(said_, HasSubstr("outside the recording"));
  EXPECT_THAT(Briefly("jdk.ActiveSetting", Read()), ElementsAre("0 0 10 ms", "5000 0 250000 ns"));
  EXPECT_THAT(said_, HasSubstr("the interval varies"));
}

TEST_F(Jfr, RefusesWhatItCannotHoldBeforeItWrites) {
  Jvm(folder_).Cpu(Calls("a.A.f"), 1);
  file_ = scratch_folder() + "/kept.jfr";
  write_file(file_, "precious");
  const std::tuple<const char *, int, const char *> cases[] = {
      {"--by=thread", 2, "leave out --by"},      {"--level=class", 2, "leave out --level"},
      {"--value=ns", 2, "leave out --value"},    {"--frames=3", 2, "leave out --frames"},
      {"--cutoff=1%", 2, "leave out --cutoff"},  {"--event=live", 2, "for live try --format pprof"},
      {"--event=wall", 1, "agent option wall="}, {"--span=GET", 1, "has no spans"}};
  for (const auto &[flag, status, message] : cases) {
    Outcome outcome = Ask("export", {flag, "-o", file_});
    EXPECT_EQ(outcome.status, status) << flag;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(read_file(file_), "precious");
}

}  // namespace
