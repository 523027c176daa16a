// Reports of wall time, locks, spans and stalls.
#include "tests/command/latency_fixture.h"
#include "tests/jvm/harness/json.h"

namespace {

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

// A real JVM's, as first released. It must stay readable: never rewrite it.
TEST_F(Slow, ARecordingOfFormatVersion1KeepsItsRequests) {
  folder_ = KeptRecording("requests/a34afe198999c156-000001.dunlin");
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
