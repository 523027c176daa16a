// Wall time, locks, spans and stalls, and the selectors that choose requests.
#include <algorithm>
#include <cmath>
#include <random>

#include "dunlin_paths.h"
#include "tests/command/fixture.h"
#include "tests/jvm/harness/json.h"

namespace {

using std::to_string;
using testing::IsEmpty;

constexpr uint64_t kMs = 1'000'000;

Frame Handle() {
  return {"com.shop.Api", "handle", FRAME_JAVA};
}

Frame Named(const std::string &name) {
  return {"", name, FRAME_LABEL};
}

Stack Under(const std::string &methods) {
  return Calls("java.lang.Thread.run com.shop.Api.handle " + methods);
}

Stack Locking() {
  return Under(
      "com.shop.Stock.take java.util.concurrent.locks.ReentrantLock.lock "
      "jdk.internal.misc.Unsafe.park");
}

Frame Lock() {
  return {"java.util.concurrent.locks.ReentrantLock", "", FRAME_CLASS};
}

std::map<std::string, std::string> Latency(std::map<std::string, std::string> more = {}) {
  more.insert(
      {{"wall.interval_ns", to_string(kInterval)}, {"lock.enabled", "1"}, {"span.enabled", "1"}});
  return more;
}

void Wall(Jvm &jvm, const Stack &stack, wall_state state, uint64_t ticks) {
  jvm.Sample(EVENT_WALL, stack, {ticks, ticks * kInterval, state});
}

// Counts the request, and keeps it.
void End(Jvm &jvm, const Request &request) {
  jvm.Span(request).Took(request.name, {{request.ns, 1}}, EVENT_SPAN);
}

// The values at `keys` below `path`, with spaces between them.
std::string Fields(const std::string &json, const std::string &path, const Strings &keys) {
  std::string values;
  for (const std::string &key : keys)
    values += (values.empty() ? "" : " ") + JsonAt(json, path + "." + key);
  return values;
}

std::string Split(const std::string &json, int place) {
  return Fields(json, "slowest." + to_string(place) + ".split",
                {"cpu_ns", "lock_ns", "gc_ns", "other_ns"});
}

std::string Milliseconds(const std::vector<uint64_t> &amounts) {
  std::string text;
  for (uint64_t ms : amounts) text += (text.empty() ? "" : " ") + to_string(ms * kMs);
  return text;
}

void ExpectParts(const std::string &text, const Strings &parts) {
  for (const std::string &part : parts) EXPECT_THAT(text, HasSubstr(part));
}

class Slow : public CommandTest {
 protected:
  // In 10 s, 991 requests of 1 ms, and three each that sleep, wait for a lock, and compute.
  void RecordShop() {
    Jvm jvm(folder_, Latency({{"lock.threshold_ns", "10000"}, {"stalls.enabled", "1"}}));
    jvm.On("http-1").Took(Handle(), {{kMs, 990}}, EVENT_SPAN);
    Wall(jvm, Calls("java.lang.Thread.run sun.nio.ch.Net.accept"), WALL_IN_IO, 40);
    Wall(jvm.In(10), Under("com.shop.Cart.add"), WALL_RUNNING, 1);
    End(jvm.Cpu(Under("com.shop.Cart.add"), 1), {10, Handle(), kMs});
    for (uint64_t i = 0; i < 3; i++) {
      jvm.At(1 + 3 * i).In(1 + i);
      Wall(jvm, Under("com.shop.Tax.rate java.lang.Thread.sleep java.lang.Thread.sleep0"),
           WALL_SLEEPING, 10);
      End(jvm, {.id = 1 + i,
                .name = Handle(),
                .ns = (101 + i) * kMs,
                .trace = "ab" + to_string(i),
                .labels = {{"route", "/tax"}}});
      Wall(jvm.At(2 + 3 * i).In(4 + i), Locking(), WALL_BLOCKED, 6);
      End(jvm.Sample(EVENT_LOCK, Locking() + Lock(), {59 * kMs, 1}), {4 + i, Handle(), 60 * kMs});
      Wall(jvm.At(3 + 3 * i).In(7 + i), Under("com.shop.Pdf.draw"), WALL_RUNNING, 4);
      jvm.Cpu(Under("com.shop.Pdf.draw"), 3).Cpu(Under("com.shop.Pdf.draw java.lang.Math.sin"), 1);
      jvm.Alloc(Under("com.shop.Pdf.draw"), "int[]", 100, 1);
      End(jvm, {7 + i, Handle(), 45 * kMs});
    }
  }

  std::string Spans(Strings flags = {}) const {
    flags.insert(flags.end(), {"--event", "span", "--json"});
    return Answer("report", flags);
  }

  std::string Pprof(Strings flags) const {
    std::string file = scratch_folder() + "/x.pb.gz";
    flags.insert(flags.end(), {"-o", file});
    Answer("export", flags);
    return output_of({DUNLIN_PPROF, "-symbolize=none", "-raw", file});
  }

  void ExpectRefusal(const std::string &command, const Strings &flags, int status,
                     const std::string &message) const {
    Outcome outcome = Ask(command, flags);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
};

TEST_F(Slow, WallTimeHasItsStatesAsValues) {
  {
    Jvm jvm(folder_, Latency());
    for (int state = 0; state < WALL_STATES; state++) {
      Wall(jvm, Calls("A.main A.s" + to_string(state)), static_cast<wall_state>(state), 1 << state);
    }
  }
  EXPECT_EQ(JsonAt(Answer("report", {"--event", "wall", "--json"}), "total_values"),
            R"({"samples":31,"ns":310000000,"running-ns":10000000,"sleeping-ns":20000000,)"
            R"("blocked-ns":200000000,"io-ns":80000000})");
  EXPECT_THAT(Collapsed({"--value", "blocked-ns"}),
              ElementsAre("A.main;A.s2 40000000", "A.main;A.s4 160000000"));
  ExpectParts(Answer("report", {"--event", "wall"}),
              {"States    running 10.0 ms (3.2%), sleeping 20.0 ms (6.5%), blocked 200 ms (64.5%)",
               "  Run  Sleep  Block    I/O  Method\n", "   3%     6%    65%    26%  A.main\n"});
  EXPECT_THAT(Pprof({"--event", "wall"}), HasSubstr("\nsamples/count wall/nanoseconds\n"));
  EXPECT_EQ(JsonAt(Answer("report", {"--json"}), "event"), "cpu");
}

TEST_F(Slow, LockWaitsGoByTheLockAndTheProgramsMethod) {
  RecordShop();
  EXPECT_THAT(Rows({"--event", "lock"}),
              ElementsAre("java.util.concurrent.locks.ReentrantLock 177000000",
                          ".java.util.concurrent.locks.ReentrantLock.lock 177000000",
                          "..com.shop.Stock.take 177000000"));
  ExpectParts(Answer("report", {"--event", "lock", "--view", "flat"}),
              {"waits under 10.0 µs", "177 ms, 3 waits", "lock java.util.concurrent.locks.Reent"});
  ExpectParts(Pprof({"--event", "lock"}), {"PeriodType: contentions count\nPeriod: 1\n",
                                           "contentions/count delay/nanoseconds\n"});
  ExpectParts(
      Answer("export", {"--format", "hprof-text", "--slower-than", "50ms"}),
      {"MONITOR TIME BEGIN (total = 177 ms)", "CPU SAMPLES BEGIN (total = 0)",
       "100.00%       3 300001 java.util.concurrent.locks.ReentrantLock (Java)\nMONITOR TIME END"});
}

TEST_F(Slow, EachRareStallIsNamedWithItsStackAndItsTime) {
  RecordShop();
  ExpectParts(
      Answer("report", {"--event", "span", "--slowest", "4"}),
      {"Api.handle slower than p99 (1.02 ms): 10 of 1,000 requests matched, 9 kept\n",
       "  1,000      100   1.01 ms   1.01 ms    102 ms    103 ms  com.shop.Api.handle\n",
       "CPU 21.7%, lock wait 28.5%, GC pause 0.0%, other waiting 49.8%\n",
       "306 ms         3   102 ms  slept in Tax.rate: Thread.sleep ← Tax.rate ← Api.handle\n",
       "177 ms         3  59.0 ms  waited for a ReentrantLock in Stock.take: ReentrantLock.lock ←",
       "135 ms         3  45.0 ms  ran in Pdf.draw: Pdf.draw ← Api.handle\n",
       "Api.handle, from 03:00:06.897 on http-1\n           trace ab2, route:/tax\n",
       "lock wait 0, GC pause 0, other waiting 103 ms\n            103 ms  slept in Tax.rate",
       "CPU 0, lock wait 59.0 ms, GC pause 0, other waiting 1.00 ms\n"});
  std::string json = Spans({"--slower-than", "50ms"});
  EXPECT_EQ(Fields(json, "selection.names.0", {"threshold_ns", "requests", "matched", "kept"}),
            "50000000 1000 6 6");
  EXPECT_EQ(Fields(json, "rows.0", {"count", "rate", "latency.max_ns", "max_is_exact"}),
            "1000 100.0 103000000 true");
  EXPECT_EQ(Fields(json, "slow.0.causes.1", {"kind", "method", "lock", "main_mean_ns"}),
            "lock com.shop.Stock.take java.util.concurrent.locks.ReentrantLock 59000000");
  EXPECT_EQ(JsonAt(json, "slowest.6"), "absent");
}

TEST_F(Slow, TheSelectorsWorkForEveryEventThatHasSpans) {
  RecordShop();
  const std::string handle = "java.lang.Thread.run;com.shop.Api.handle;com.shop.";
  EXPECT_THAT(Collapsed({"--slower-than", "p99", "--frames", "1"}),
              ElementsAre("com.shop.Pdf.draw 9", "java.lang.Math.sin 3"));
  EXPECT_THAT(Collapsed({"--event", "alloc", "--span", "Api.handle"}),
              ElementsAre(handle + "Pdf.draw;int[] 300"));
  EXPECT_THAT(Rows({"--event", "wall", "--trace", "AB1", "--frames", "1"}),
              ElementsAre("java.lang.Thread.sleep0 10 10"));
  EXPECT_THAT(Collapsed({"--event", "span"}), ElementsAre("com.shop.Api.handle 1000"));
  EXPECT_THAT(Collapsed({"--event", "span", "--slower-than", "p99"}),
              ElementsAre("com.shop.Api.handle 10"));
  EXPECT_THAT(Collapsed({"--event", "span", "--value", "ns", "--span-label", "route:/t*", "--by",
                         "thread"}),
              ElementsAre("http-1;com.shop.Api.handle 306000000"));
  Outcome outcome =
      Ask("export", {"--format", "collapsed", "--event", "lock", "--slower-than", "p99.7"});
  EXPECT_EQ(outcome.out, "");
  ExpectParts(outcome.err,
              {"p99.7 (", "3 of 1,000 requests matched, 3 kept", "requests have no lock waits"});
}

TEST_F(Slow, NativeAllocationsInSpansHaveNoLiveValues) {
  {
    Jvm jvm(folder_, Latency({{"nativemem.interval_bytes", "4096"}}));
    Frame allocator = {"libc.so.6", "malloc", FRAME_NATIVE};
    jvm.Level("held", EVENT_NATIVE_LIVE, Calls("A.idle") + allocator, {70, 1});
    jvm.Sample(EVENT_NATIVE, Calls("A.idle") + allocator, {70, 1});
    End(jvm.In(1).Sample(EVENT_NATIVE, Calls("A.busy") + allocator, {500, 2}), {1, Handle(), kMs});
  }
  Strings flags = {"--event", "nativemem", "--span", "com.shop.*"};
  EXPECT_THAT(Collapsed(flags), ElementsAre("A.busy;malloc 500"));
  EXPECT_THAT(Answer("report", flags), Not(testing::ContainsRegex("[Ll]ive|Peak")));
  EXPECT_THAT(Pprof(flags), HasSubstr("\nalloc_objects/count alloc_space/bytes\n"));
}

TEST_F(Slow, AThresholdDividesItsOwnBucket) {
  {
    Jvm jvm(folder_, Latency());
    // All of the first name's lie in one bucket, and all of the second's are equal.
    for (uint64_t i = 1; i <= 40; i++) End(jvm, {i, Named("near"), 50'400'000 + 25'000 * i});
    for (uint64_t i = 41; i <= 45; i++) End(jvm, {i, Named("equal"), 7 * kMs});
    jvm.Took(Named("unkept"), {{kMs, 500}, {9 * kMs, 500}}, EVENT_SPAN);
  }
  std::string json = Spans({"--slower-than", "p90"});
  EXPECT_EQ(Fields(json, "selection.names.0", {"name", "matched", "kept"}), "unkept 100 0");
  EXPECT_EQ(Fields(json, "selection.names.1", {"threshold_ns", "matched", "kept"}), "51325000 4 4");
  EXPECT_EQ(Fields(json, "selection.names.2", {"threshold_ns", "matched", "kept"}), "7000000 5 5");
  EXPECT_EQ(Fields(json, "rows.0", {"name", "latency.p50_ns", "max_is_exact"}),
            "unkept 1007616 false");
  EXPECT_EQ(Fields(Spans({"--slower-than", "p99.9", "--span", "near"}), "selection.names.0",
                   {"threshold_ns", "matched", "kept"}),
            "51400000 1 1");
}

TEST_F(Slow, TheSplitCountsNoTimeTwice) {
  Stack query =
      Under("com.shop.Dao.find org.db.Statement.run org.db.Wire.read java.net.Socket.read");
  {
    Jvm jvm(folder_, Latency());
    // A pause inside a wait for a lock, and CPU that is sampled a step short.
    jvm.AtNs(900 * kMs).Sample(EVENT_GC, {}, {100 * kMs, 1, 1});
    jvm.AtNs(1100 * kMs).In(1).Sample(EVENT_LOCK, Locking() + Lock(), {500 * kMs, 1});
    Wall(jvm, Locking(), WALL_BLOCKED, 51);
    Wall(jvm.AtNs(1500 * kMs).Cpu(Under("com.shop.Pdf.draw"), 39), Under("com.shop.Pdf.draw"),
         WALL_RUNNING, 40);
    End(jvm, {.id = 1, .name = Handle(), .ns = 900 * kMs, .paused_ns = 100 * kMs});
    // It waits for another thread, which queries within a span of its own.
    Wall(jvm.At(3).In(2), Under("java.util.concurrent.FutureTask.get"), WALL_SLEEPING, 80);
    Wall(jvm.On("helper").In(3), query, WALL_IN_IO, 80);
    End(jvm, {.id = 3, .name = Named("query"), .ns = 790 * kMs, .parent = 2});
    End(jvm.On("main"), {.id = 2, .name = Handle(), .ns = 800 * kMs, .trace = "t"});
    // Ready to run throughout, with a core for a third of the time.
    Wall(jvm.At(5).In(4).Cpu(Under("com.shop.Pdf.draw"), 20), Under("com.shop.Pdf.draw"),
         WALL_RUNNING, 60);
    End(jvm, {4, Handle(), 600 * kMs});
    // Still waiting for a lock, so with no event yet.
    Wall(jvm.At(7).In(5), Locking(), WALL_BLOCKED, 50);
    jvm.Span({.id = 5, .name = Handle(), .ns = 500 * kMs, .is_open = true});
    // One sample does not speak for all of it.
    Wall(jvm.At(9).In(6), query, WALL_IN_IO, 1);
    End(jvm, {6, Handle(), 400 * kMs});
    End(jvm, {.id = 7, .name = Handle(), .ns = 300 * kMs, .paused_ns = 5 * kMs});
  }
  std::string json = Spans();
  EXPECT_EQ(Split(json, 0), Milliseconds({400, 400, 100, 0}));
  EXPECT_EQ(
      Fields(json, "slowest.1.causes", {"0.kind", "0.ns", "0.frames", "1"}),
      R"(io 800000000 ["java.net.Socket.read","org.db.Wire.read","com.shop.Dao.find","com.shop.Api.handle"] absent)");
  EXPECT_EQ(Fields(json, "slowest.2", {"name", "parent", "trace", "thread"}),
            "query com.shop.Api.handle t helper");
  EXPECT_EQ(Split(json, 3), Milliseconds({200, 0, 0, 400}));
  EXPECT_EQ(JsonAt(json, "slowest.3.causes.0.text"), "waited for a core in Pdf.draw");
  EXPECT_EQ(Split(json, 4) + " " + JsonAt(json, "slowest.4.running"),
            Milliseconds({0, 500, 0, 0}) + " true");
  EXPECT_EQ(Fields(json, "slowest.5.causes", {"0.kind", "0.ns", "1.kind", "1.ns"}),
            "unknown 390000000 io 10000000");
  EXPECT_EQ(Split(json, 6), Milliseconds({0, 0, 5, 295}));
  ExpectParts(Answer("report", {"--event", "span"}),
              {"on main, still running\n", "other waiting 295 ms; it had no samples\n",
               "Wire.read ← … ← Dao.find"});
}

TEST_F(Slow, WithoutLockEventsOrWallSamplesTheOthersServe) {
  {
    Jvm jvm(folder_, Latency({{"lock.enabled", ""}}));
    Wall(jvm.At(1).In(1), Locking(), WALL_BLOCKED, 6);
    Wall(jvm, Under("com.shop.Tax.rate"), WALL_SLEEPING, 2);
    End(jvm, {1, Handle(), 88 * kMs});
    End(jvm.In(2).Cpu(Under("com.shop.Pdf.draw"), 2), {2, Handle(), 70 * kMs});
    End(jvm.In(3).Cpu(Under("com.shop.Pdf.draw"), 5), {3, Handle(), 57 * kMs});
    End(jvm.In(4).Cpu(Under("com.shop.Pdf.draw"), 1), {4, Handle(), 2 * kMs});
  }
  std::string json = Spans();
  EXPECT_THAT((Strings{Split(json, 0), Split(json, 1), Split(json, 2), Split(json, 3)}),
              ElementsAre(Milliseconds({0, 66, 0, 22}), Milliseconds({20, 0, 0, 50}),
                          Milliseconds({57, 0, 0, 0}), Milliseconds({2, 0, 0, 0})));
}

TEST_F(Slow, MinutesShowTheirPausesAndStallsBesideTheirPercentiles) {
  {
    Jvm jvm(folder_, Latency({{"stalls.enabled", "1"}}));
    for (uint64_t second = 0; second < 120; second += 10) {
      bool is_bad = second == 70;
      jvm.At(second).On("http-1").Took(
          Handle(), {{kMs, 590}, {is_bad ? 80 * kMs : kMs + 1, 10 + 590 * is_bad}}, EVENT_SPAN);
      jvm.On("[process]")
          .Sample(EVENT_STALL, {},
                  {is_bad ? 70 * kMs : 0, is_bad, second * kMs, second == 20 ? 9 * kMs : 0,
                   second == 20});
      if (is_bad) jvm.Sample(EVENT_GC, {}, {60 * kMs, 1, 1});
    }
  }
  const char *total = "70.0 ms in 1 safepoint, 660 ms waiting for a core, 9.00 ms throttled\n";
  ExpectParts(
      Answer("report", {"--event", "span", "--by", "minute", "--thread", "http-*"}),
      {total,
       "  3,600     60.0   1.01 ms   1.01 ms   1.01 ms  ~1.01 ms           -           -      150 "
       "ms     9.00 ms  2026-03-01T03:00",
       "80.7 ms  ~80.7 ms     60.0 ms     70.0 ms      510 ms           -  2026-03-01T03:01"});
  ExpectParts(Answer("report", {"--event", "stalls", "--by", "minute"}),
              {total,
               "         -     20.0 ms     9.00 ms  03:00:20.000\n   70.0 ms     70.0 ms           "
               "-  03:01:10.000\n",
               "   60.0 ms     70.0 ms      510 ms           -  2026-03-01T03:01"});
  EXPECT_EQ(Fields(Answer("report", {"--event", "stalls", "--json", "--from", "03:01"}), "rows",
                   {"0.values.safepoint-ns", "4.values.run-queue-ns", "5"}),
            "70000000 110000000 absent");
  EXPECT_THAT(Answer("info"), HasSubstr(std::string("Stalls       ") + total));
}

TEST_F(Slow, InfoHasTheCostsAndLossesOfTheSources) {
  Jvm(folder_, Latency({{"span.patterns", "a.*\nb.*"},
                        {"wall.stride", "10"},
                        {"time.skipped.native", "it is native\na.B.c"}}))
      .Count("time.skipped.native", 1)
      .Count("cost.wall_ns", 4 * kMs)
      .Count("cost.lock_ns", 2 * kMs)
      .Count("cost.span_ns", kMs)
      .Count("lost.spans", 3);
  ExpectParts(Answer("info"),
              {"Cost         7.00 ms", "wall sampling 4.00 ms, locks 2.00 ms, spans 1.00 ms",
               "every 100 ms outside them", "calls of a.*, b.*\n  Not probed   1: it is native\n",
               "3 spans: spans that found no room"});
}

TEST_F(Slow, WhatCannotBeAnsweredSaysWhy) {
  RecordShop();
  Jvm(folder_, {{"pid", "8"}}).Cpu(Calls("A.a"), 1);
  Jvm(folder_, Latency({{"pid", "9"},
                        {"alloc.exact", "true"},
                        {"nativemem.interval_bytes", "1"},
                        {"nativemem.exact", "true"}}))
      .Alloc(Calls("A.a"), "B", 8, 1);
  for (const char *event : {"time", "live", "counters", "gc", "stalls"}) {
    ExpectRefusal("report", {"--event", event, "--span", "*"}, 2,
                  "not recorded by request, so --span");
  }
  for (const char *command : {"save", "leaks", "info", "top"}) {
    ExpectRefusal(command, {"--slower-than", "p99"}, 2, "only report and export choose requests");
  }
  ExpectRefusal("report", {"--event", "nativemem", "--value", "live-bytes", "--trace", "a"}, 2,
                "belongs to no request");
  ExpectRefusal("report", {"--jvm", "9", "--event", "alloc", "--span", "*"}, 1, "exact counts");
  ExpectRefusal("report", {"--jvm", "8", "--slower-than", "1s"}, 1, "agent option span=PATTERN");
  ExpectRefusal("report", {"--jvm", "9", "--event", "nativemem", "--span", "*"}, 1,
                "option nativemem=");
  ExpectRefusal("report", {"--jvm", "8", "--event", "span"}, 1, "agent option span=PATTERN");
  ExpectRefusal("report", {"--jvm", "8", "--event", "lock"}, 1, "agent option lock=10us");
  ExpectRefusal("report", {"--span", "Api.handel"}, 0, "there is only com.shop.Api.handle");
  ExpectRefusal("report", {"--event", "span", "--trace", "ff"}, 0, "no kept span has this trace");
  ExpectRefusal("report", {"--slower-than", "1s"}, 0, "no request was that slow");
  ExpectRefusal("report", {"--slower-than", "50"}, 2, "try --slower-than 50ms");
  ExpectRefusal("report", {"--slower-than", "p999"}, 2, "try --slower-than p99.9");
  ExpectRefusal("report", {"--label", "route:/tax"}, 1, "--span-label");
}

TEST_F(Slow, NamesLabelsAndTracesStayText) {
  const std::string name = "GET %s;\n\x1b[2J";
  {
    Jvm jvm(folder_, Latency());
    End(jvm.On(name).In(1).Cpu({{"a.B", name}}, 1),
        {.id = 1, .name = Named(name), .ns = kMs, .trace = "%n\x1b\"", .labels = {{name, name}}});
  }
  for (const Strings &flags :
       {Strings{"--event", "span", "--by", "thread"}, {"--span", "x"}, {"--slower-than", "p50"}}) {
    Outcome outcome = Ask("report", flags);
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("\x1b")));
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr("GET %s;\\u000a\\u001b[2J"));
  }
  EXPECT_EQ(Fields(Spans(), "slowest.0", {"name", "trace", "labels." + name}),
            name + " %n?\" " + name);
  EXPECT_THAT(Collapsed({"--event", "span"}), ElementsAre("GET %s\\u003b\\u000a\\u001b[2J 1"));
}

// Spans of every length over many segments of two runs, whose ids are the same.
class Model : public Slow, public testing::WithParamInterface<int> {
 protected:
  struct Span {
    Request request;
    uint64_t start, end;
    bool is_lost;
    std::vector<uint64_t> sample_times;
  };

  using Spanned = std::map<uint64_t, Span>;

  struct Question {
    std::string name, trace, colour;
    uint64_t least_ns = 0, percent = 0, from = 0, to = kLength;
  };

  static constexpr uint64_t kLength = 2400 * kSecond;

  uint64_t Below(uint64_t limit) {
    return random_() % limit;
  }

  Span Invent(uint64_t id, const Spanned &earlier) {
    // Lengths are far enough apart for a percentile to have one answer.
    uint64_t ns = static_cast<uint64_t>(1e7 * std::pow(1.04, lengths_.back())) / kMs * kMs +
                  lengths_.back() * kMs;
    lengths_.pop_back();
    Span span = {{id, Named(std::string(1, "abc"[Below(3)])), ns}, 0, 0, Below(12) == 0, {}};
    uint64_t from = 0, to = kLength - kSecond;
    if (auto outer = earlier.find(Below(id + id / 4));
        outer != earlier.end() && outer->second.request.ns > ns) {
      span.request.parent = outer->first;
      from = outer->second.start, to = outer->second.end;
    }
    span.start = from + Below(to - from - ns) / kMs * kMs;
    span.end = span.start + ns;
    span.request.is_open = span.request.parent == 0 && Below(15) == 0;
    if (Below(3) == 0) span.request.trace = "t" + to_string(Below(3));
    if (Below(3) == 0) span.request.labels = {{"colour", Below(2) == 0 ? "red" : "blue"}};
    for (uint64_t i = Below(4); i > 0; i--)
      span.sample_times.push_back(span.start + Below(ns) / kMs * kMs);
    return span;
  }

  void Write(const Spanned &spans, const std::string &run) {
    std::multimap<uint64_t, std::function<void(Jvm &)>> steps;
    for (const auto &entry : spans) {
      const Span &span = entry.second;
      uint64_t id = entry.first;
      for (uint64_t time : span.sample_times) {
        steps.emplace(
            time, [=](Jvm &jvm) { jvm.In(id).Cpu(Calls("R" + run + ".s" + to_string(id)), 1); });
      }
      if (span.is_lost) continue;
      Request request = span.request, part = request;
      part.is_open = true;
      for (part.ns = 30 * kSecond; part.ns < request.ns; part.ns *= 2) {
        steps.emplace(span.start + part.ns, [=](Jvm &jvm) { jvm.Span(part); });
      }
      steps.emplace(span.end, [=](Jvm &jvm) {
        request.is_open ? (void)jvm.Span(request) : End(jvm, request);
      });
      if (Below(4) == 0) {
        steps.emplace(span.end + kSecond, [=](Jvm &jvm) { jvm.AtNs(span.end).Span(request); });
      }
    }
    for (uint64_t second = 0; second <= kLength / kSecond; second += 50) {
      steps.emplace(second * kSecond, [=](Jvm &jvm) { jvm.At(second); });
    }
    Jvm jvm(folder_, Latency({{"pid", run}}));
    for (const auto &[time, step] : steps) step(jvm.AtNs(time));
  }

  static bool EndsIn(const Span &span, const Question &question) {
    return !span.is_lost && !span.request.is_open && span.end >= question.from &&
           span.end < question.to;
  }

  static Strings Flags(const Question &question) {
    Strings flags = {"--from",
                     "+" + to_string(question.from / kSecond) + "s",
                     "--to",
                     "+" + to_string(question.to / kSecond) + "s",
                     "--slower-than",
                     question.percent != 0 ? "p" + to_string(question.percent)
                                           : to_string(question.least_ns) + "ns"};
    if (!question.name.empty()) flags.insert(flags.end(), {"--span", question.name});
    if (!question.trace.empty()) flags.insert(flags.end(), {"--trace", question.trace});
    if (!question.colour.empty())
      flags.insert(flags.end(), {"--span-label", "colour:" + question.colour});
    return flags;
  }

  // Checks each name's threshold against the lengths of the spans that ended in the range.
  std::map<std::string, uint64_t> CheckThresholds(const Json &names, const Question &question) {
    std::map<std::string, uint64_t> thresholds = {
        {"a", question.least_ns}, {"b", question.least_ns}, {"c", question.least_ns}};
    for (int i = 0; i < names.size(); i++) {
      std::string name = names[i]["name"].text();
      uint64_t count = 0, slow = 0;
      if (question.percent != 0)
        thresholds[name] = static_cast<uint64_t>(names[i]["threshold_ns"].number());
      for (const Spanned &run : runs_) {
        for (const auto &[id, span] : run) {
          if (!EndsIn(span, question) || span.request.name.name != name) continue;
          count++;
          slow += span.request.ns >= thresholds[name];
        }
      }
      EXPECT_EQ(names[i]["requests"].number(), count);
      EXPECT_EQ(names[i]["matched"].number(), slow);
      EXPECT_EQ(names[i]["kept"].number(), slow);
      if (question.percent == 0 || count == 0) continue;
      EXPECT_EQ(slow, std::max<uint64_t>(count * (100 - question.percent) / 100, 1));
    }
    return thresholds;
  }

  static std::vector<const Request *> Around(const Spanned &run, uint64_t id) {
    std::vector<const Request *> chain;
    for (; id != 0 && !run.at(id).is_lost; id = run.at(id).request.parent)
      chain.push_back(&run.at(id).request);
    return chain;
  }

  static bool HasTags(const std::vector<const Request *> &chain, const Question &question) {
    bool has_trace = question.trace.empty(), has_colour = question.colour.empty();
    for (const Request *each : chain) {
      has_trace |= each->trace == question.trace;
      has_colour |= each->labels.contains("colour") && each->labels.at("colour") == question.colour;
    }
    return has_trace && has_colour;
  }

  size_t Check(const Question &question) {
    Strings flags = Flags(question);
    SCOPED_TRACE(testing::PrintToString(flags));
    Strings listing = flags;
    listing.insert(listing.end(), {"--slowest", "20"});
    Json json(Spans(listing));
    auto thresholds = CheckThresholds(json["selection"]["names"], question);
    auto passes = [&](const Request *each) {
      return (question.name.empty() || each->name.name == question.name) &&
             each->ns >= thresholds[each->name.name];
    };
    Strings stacks;
    std::map<uint64_t, size_t, std::greater<>> listed;  // samples, by the request's length
    for (size_t run = 0; run < runs_.size(); run++) {
      for (const auto &[id, span] : runs_[run]) {
        auto chain = Around(runs_[run], id);
        long count = std::ranges::count_if(span.sample_times, [&](uint64_t time) {
          return time >= question.from && time < question.to;
        });
        if (count > 0 && std::ranges::any_of(chain, passes) && HasTags(chain, question)) {
          stacks.push_back("R" + to_string(run + 1) + ".s" + to_string(id) + " " +
                           to_string(count));
        }
        for (; !chain.empty(); chain.erase(chain.begin())) {
          const Span &outer = runs_[run].at(chain[0]->id);
          if (passes(chain[0]) && HasTags(chain, question) && outer.end >= question.from &&
              outer.start < question.to) {
            listed[chain[0]->ns] += span.sample_times.size();
          }
        }
      }
    }
    std::ranges::sort(stacks);
    EXPECT_EQ(Collapsed(flags), stacks);
    EXPECT_EQ(json["slowest"].size(), std::min<size_t>(listed.size(), 20));
    auto expected = listed.begin();
    for (int i = 0; i < json["slowest"].size() && expected != listed.end(); i++, ++expected) {
      Json request = json["slowest"][i];
      double sum = 0;
      for (const char *part : {"cpu_ns", "lock_ns", "gc_ns", "other_ns"})
        sum += request["split"][part].number();
      EXPECT_EQ(sum, expected->first);
      EXPECT_EQ(request["samples"].number(), expected->second);
    }
    return stacks.size();
  }

  std::mt19937_64 random_{static_cast<uint64_t>(GetParam())};
  std::vector<uint64_t> lengths_;
  std::vector<Spanned> runs_{2};
};

TEST_P(Model, TheSelectorsChooseWhatAPlainModelDoes) {
  for (uint64_t i = 0; i < 310; i++) lengths_.push_back(i);
  for (size_t i = lengths_.size(); i > 1; i--) std::swap(lengths_[i - 1], lengths_[Below(i)]);
  for (size_t run = 0; run < runs_.size(); run++) {
    for (uint64_t id = 1; id <= 155; id++) runs_[run].emplace(id, Invent(id, runs_[run]));
    Write(runs_[run], to_string(run + 1));
  }
  ASSERT_GT(std::stoi(JsonAt(Answer("info", {"--json"}), "segments")), 12);
  size_t stacks = Check({});
  for (int i = 0; i < 8; i++) {
    Question question;
    if (Below(2) == 0) question.name = std::string(1, "abc"[Below(3)]);
    if (Below(4) == 0) question.trace = "t" + to_string(Below(3));
    if (Below(4) == 0) question.colour = "red";
    if (Below(2) == 0) question.percent = 50 + Below(50);
    if (question.percent == 0) question.least_ns = kMs << Below(20);
    if (Below(3) > 0) question.from = Below(1800) * kSecond;
    if (Below(3) > 0) question.to = question.from + (1 + Below(599)) * kSecond;
    stacks += Check(question);
  }
  EXPECT_GT(stacks, 150);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Model,
                         testing::Range(1, getenv("DUNLIN_FULL_SIZE") != nullptr ? 20 : 2));

// A real JVM's, as first released. It must stay readable: never rewrite it.
TEST_F(Slow, ARecordingOfFormatVersion1KeepsItsRequests) {
  folder_ = runfile("tests/recording/data/version1/requests/a34afe198999c156-000001.dunlin");
  std::string json = Spans();
  EXPECT_EQ(Fields(json, "rows.0", {"name", "count", "latency.p50_ns"}), "Till.sell 200 872");
  EXPECT_EQ(Fields(json, "slowest.0", {"ns", "thread", "trace", "span_id", "labels.zone"}),
            "122522621 main 4bf92f3577b34da6a3ce929d0e0e4736 00f067aa0ba902b7 東京");
  EXPECT_EQ(Fields(json, "stalls", {"safepoint-ns", "run-queue-ns"}), "802258 86123314");
  EXPECT_THAT(Collapsed({"--event", "wall", "--value", "sleeping-ns", "--span", "tax"}),
              ElementsAre("Till.main;Till.sell;Till.nap;java.lang.Thread.sleep;"
                          "java.lang.Thread.sleep0 118636000"));
  EXPECT_THAT(Collapsed({"--event", "lock", "--span", "Till.sell"}),
              ElementsAre("Till.main;Till.sell;Till.open;Till$Drawer 60516824"));
  EXPECT_THAT(Collapsed({"--event", "counters"}), ElementsAre("Application counters;sales 200"));
}

TEST_F(Slow, ParentsInACircleAndMissingSpansAreNoTrouble) {
  {
    Jvm jvm(folder_, Latency());
    End(jvm.At(1).In(1).Cpu(Calls("A.inner"), 1),
        {.id = 1, .name = Named("inner"), .ns = kMs, .parent = 2});
    End(jvm.In(3).Cpu(Calls("A.orphan"), 1),
        {.id = 2, .name = Named("outer"), .ns = 20 * kMs, .parent = 1});
  }
  Outcome outcome = Ask("export", {"--format", "collapsed", "--span", "outer"});
  EXPECT_EQ(outcome.out, "A.inner 1\n");
  EXPECT_THAT(outcome.err, HasSubstr("left out 1 record whose span is not in the recording"));
  EXPECT_EQ(Fields(Spans(), "slowest.0", {"name", "samples"}), "outer 1");
  EXPECT_THAT(Collapsed({"--trace", "none"}), IsEmpty());
}

}  // namespace
