// What arrives, under which names, and in which pieces.
#include "tests/push/push_fixture.h"

namespace {

using testing::Contains;
using testing::Key;
using testing::Pair;

class Content : public PushTest {
 protected:
  void RecordEveryEvent() {
    Jvm jvm(folder_, {{"wall.interval_ns", "10000000"},
                      {"lock.enabled", "1"},
                      {"counters.enabled", "1"},
                      {"live.interval_bytes", "524288"}});
    jvm.Level("cache", EVENT_LIVE, Calls("a.A.keep"), {700, 7});
    jvm.Sample(EVENT_WALL, Calls("a.A.nap"), {3, 3000, WALL_SLEEPING});
    jvm.Sample(EVENT_LOCK, Calls("a.A.wait"), {500, 2});
    jvm.Sample(EVENT_COUNTER, Calls("a.A.fail"), {9});
    jvm.Took(Calls("a.A.handle")[0], {{40, 3}}, EVENT_SPAN);
    jvm.Sample(EVENT_NATIVE, Calls("a.A.map"), {4096, 1});
    jvm.Time(Calls("a.A.timed"), {.calls = 2, .ns = 77});
    Work(jvm, 0, 25);
  }

  void RecordWide(int stacks) {
    Jvm jvm(folder_);
    for (int i = 0; i < stacks; i++) {
      Stack stack = Calls("a.A.main a.A.p" + std::to_string(i % 97) + " a.A.m" + std::to_string(i));
      jvm.Cpu(stack, 1 + i % 5);
      if (i % 10 == 0) jvm.Alloc(stack, "byte[]", 100 + i, 1);
    }
  }
};

TEST_F(Content, EachEventHasItsOwnNameAndItsTotal) {
  RecordEveryEvent();
  Deliver();
  ExpectAllOnce(backend_);
  EXPECT_EQ(backend_.Total(kSamples), 25);
  EXPECT_EQ(backend_.Total("process_cpu:cpu/nanoseconds"), 25 * kInterval);
  EXPECT_EQ(backend_.Total("memory:alloc_objects/count"), 25);
  EXPECT_EQ(backend_.Stacks("wall:wall/nanoseconds"), (Amounts{{"a.A.nap", 3000}}));
  EXPECT_EQ(backend_.Stacks("mutex:delay/nanoseconds"), (Amounts{{"a.A.wait", 500}}));
  EXPECT_EQ(backend_.Total("events:events/count"), 0);
  std::vector<Received> levels = backend_.Accepted("memory:inuse_space/bytes");
  ASSERT_EQ(levels.size(), 3);
  for (const Received &level : levels) EXPECT_EQ(level.stacks, (Amounts{{"a.A.keep", 700}}));
  EXPECT_EQ(backend_.server.connections, 1);
}

TEST_F(Content, OtlpHasAWindowInOneRequest) {
  RecordEveryEvent();
  url_ += "/otlp/v1development/profiles/";
  Deliver();
  ASSERT_EQ(backend_.Requests().size(), 3);
  EXPECT_EQ(backend_.Requests()[0].path, "/otlp/v1development/profiles");
  EXPECT_EQ(backend_.Stacks("cpu/nanoseconds"), Exported({"--value", "ns"}));
  EXPECT_EQ(backend_.Stacks("alloc_space/bytes"), Exported({"--event", "alloc"}));
  EXPECT_EQ(backend_.Total("delay/nanoseconds"), 500);
  EXPECT_THAT(backend_.Accepted().at(0).labels, Contains(Pair("service.name", "shop")));
}

TEST_F(Content, WindowsOfManyJvmsGoOldestFirstAndLeaveNoHole) {
  Record(5, 44);
  Record(0, 39);
  Record(0, 39);
  Deliver();
  ExpectAllOnce(backend_);
  std::map<std::string, uint64_t> ends;
  uint64_t latest = 0;
  for (Received &window : backend_.Accepted(kSamples)) {
    auto [end, is_first] = ends.emplace(window.labels["dunlin_run"], window.time_ns);
    EXPECT_EQ(window.time_ns, end->second);
    EXPECT_GE(window.time_ns, latest);
    EXPECT_EQ(window.duration_ns, 10 * kSecond);
    end->second += window.duration_ns;
    latest = window.time_ns;
  }
  EXPECT_EQ(ends.size(), 3);
}

TEST_F(Content, NamesAndLabelsAreMadeValid) {
  Record(0, 1,
         {{"service", "Shöp {a,b}&c=d"},
          {"label.env", "prod+1 %20"},
          {"label.app.kubernetes.io/name", "x,y}z=w"},
          {"label.9lives", "cat\n"},
          {"label.__name__", "goroutine"},
          {"label.service_name", "other"},
          {"label.a-b", "1"},
          {"label.a.b", "2"},
          {"label.host", "mine"}});
  Deliver();
  std::map<std::string, std::string> labels = backend_.Accepted(kSamples).at(0).labels;
  EXPECT_EQ(labels.extract("dunlin_run").mapped().size(), 8);
  EXPECT_THAT(labels,
              testing::UnorderedElementsAre(
                  Pair("service_name", "Shöp {a_b_&c=d"), Pair("env", "prod+1 %20"),
                  Pair("app_kubernetes_io_name", "x_y_z=w"), Pair("label_9lives", "cat"),
                  Pair("label___name__", "goroutine"), Pair("label_service_name", "other"),
                  Pair("a_b", "1"), Pair("a_b_", "2"), Pair("host", "mine"), Pair("pid", "41"),
                  Key("__name__"), Key("__delta__"), Pair("pyroscope_spy", "dunlin")));
}

TEST_F(Content, TooManyLabelsCostNoProfile) {
  std::map<std::string, std::string> properties = {{"service", "a b"}};
  for (int i = 0; i < 32; i++) properties["label.k" + std::to_string(i)] = std::string(255, 'v');
  Record(0, 25, properties);
  EXPECT_EQ(CountOf("without its last 7 labels", Deliver().err), 1);
  ExpectAllOnce(backend_);
}

TEST_F(Content, TheDefaultsKeepWithinPyroscopesLimits) {
  RecordWide(17000);
  Jvm(folder_).Cpu(Stack(1500, Calls("a.A.deep")[0]) + Calls("a.A.leaf")[0], 7);
  Deliver();
  EXPECT_EQ(backend_.Requests().size(), backend_.Accepted().size() / 2);
  Amounts stacks = backend_.Stacks(kSamples);
  EXPECT_EQ(stacks.size(), 17001);
  EXPECT_THAT(
      stacks,
      Contains(Pair(
          testing::AllOf(testing::StartsWith("[truncated];"), testing::EndsWith(";a.A.leaf")), 7)));
  EXPECT_EQ(backend_.Total(kSamples), 51007);
}

TEST_F(Content, FlagsLowerTheLimits) {
  RecordWide(600);
  Deliver({"--max-size", "4KB", "--max-stacks", "50"});
  ExpectAllOnce(backend_);
  for (const HttpRequest &each : backend_.Requests()) EXPECT_LE(Gunzip(each.body).size(), 4096);
  for (const Received &each : backend_.Accepted()) EXPECT_LE(each.sample_count, 50);
}

TEST_F(Content, WhatTheServerFindsTooLargeIsSplit) {
  RecordWide(600);
  Backend small({.now_ns = kBackendNow, .most_bytes = 5000, .most_samples = 60});
  url_ = small.server.url;
  Deliver();
  ExpectAllOnce(small);
  Deliver({"--format", "OTLP"});
  EXPECT_EQ(small.Stacks("cpu/nanoseconds"), Exported({"--value", "ns"}));
  EXPECT_EQ(small.Stacks("alloc_space/bytes"), Exported({"--event", "alloc"}));
}

TEST_F(Content, ALaterPartThatIsTooLargeRepeatsNoEarlierOne) {
  RecordWide(600);
  backend_.SetGate(OnlyAt(1, {413}));
  Deliver({"--max-stacks", "200"});
  ExpectAllOnce(backend_);
}

TEST_F(Content, AServerThatFindsAllTooLargeIsNotAskedForEachStack) {
  RecordWide(600);
  backend_.SetGate(Always({413}));
  Outcome outcome = Once();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("rejected: HTTP 413"));
  EXPECT_LT(backend_.Requests().size(), 60);
}

TEST_F(Content, SelectorsLeaveOtherRunsForAnotherPush) {
  Record(0, 12, {{"label.env", "prod"}});
  Record(20, 25, {{"service", "bank"}});
  Record(30, 33, {{"pid", "7"}});
  Deliver({"--label", "env:prod"});
  EXPECT_EQ(backend_.Total(kSamples), 12);
  Deliver({"--service", "ban*"});
  EXPECT_EQ(backend_.Total(kSamples), 17);
  Deliver({"--jvm", "7"});
  ExpectAllOnce(backend_);
}

TEST_F(Content, EventsAndThreadsCanBeChosen) {
  RecordEveryEvent();
  Jvm(folder_).On("pool-1").Cpu(Calls("a.A.task"), 4).Alloc(Calls("a.A.task"), "X", 8, 1);
  Deliver({"--thread", "pool-*", "--event", "CPU, lock", "--state", scratch_folder()});
  EXPECT_EQ(backend_.Stacks(kSamples), (Amounts{{"a.A.task", 4}}));
  EXPECT_EQ(backend_.Requests().size(), 1);
  Deliver({"--event", "nativemem,time", "--format", "otlp"});
  EXPECT_EQ(backend_.Total("native_alloc_space/bytes"), 4096);
  EXPECT_EQ(backend_.Total("timed_wall/nanoseconds"), 77);
  Deliver({"--event", "counters", "--event", "span"});
  EXPECT_EQ(backend_.Stacks("latency:latency/nanoseconds"), (Amounts{{"a.A.handle", 120}}));
  EXPECT_EQ(backend_.Total("events:events/count"), 9);
}

TEST_F(Content, BadUsageIsNamedAndSendsNothing) {
  Record(0, 1);
  for (const auto &[flags, error] :
       std::map<Strings, std::string>{{{"--event", "nativemem"}, "as heap"},
                                      {{"--event", "cpu,"}, "bad --event"},
                                      {{"--window", "10"}, "bad --window"},
                                      {{"--format", "otel"}, "try --format otlp"},
                                      {{"--ca-file", home_ + "/none"}, "No such file"},
                                      {{"--to", url_.substr(7)}, "must start with http://"}}) {
    Outcome outcome = Once(flags);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(error));
  }
  EXPECT_THAT(Ask("push").err, HasSubstr("--to URL"));
  EXPECT_EQ(backend_.server.connections, 0);
}

TEST_F(Content, OnlyPushNeedsLibcurl) {
  Record(0, 1);
  write_file(home_ + "/libcurl.so.4", "broken");
  Strings environment = {"LD_LIBRARY_PATH=" + home_};
  EXPECT_EQ(run(Command{{DunlinPath(), "report", folder_}, environment}).status, 0);
  Outcome outcome = Once({}, environment);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("push needs libcurl"));
}

}  // namespace
