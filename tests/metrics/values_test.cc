// What the series say about recordings with known contents.
#include <filesystem>
#include <random>

#include "tests/metrics/scraper.h"

namespace {

using namespace std::string_literals;

constexpr uint64_t kMs = 1'000'000;
constexpr char kBuckets[] = "dunlin_span_duration_seconds_bucket";
constexpr char kSpans[] = "dunlin_span_duration_seconds_count";
constexpr char kSpanSeconds[] = "dunlin_span_duration_seconds_sum";

Frame Label(const std::string &name) {
  return {"", name, FRAME_LABEL};
}

Jvm &Counted(Jvm &jvm, const std::string &name, uint64_t amount) {
  return jvm.Sample(EVENT_COUNTER, {Label("Application counters"), Label(name)}, {amount});
}

using Metrics = CommandTest;

TEST_F(Metrics, EachSourceHasItsKnownValues) {
  Jvm jvm(folder_, {{"label.env", "prod"}, {"jvm.version", "21"}});
  Frame thrown = {"a.Oops", "", FRAME_CLASS};
  jvm.Cpu(Calls("a.A.main"), 7)
      .Alloc(Calls("a.A.main"), "byte[]", 4096, 3)
      .Took(Label("pay"), {{2 * kMs, 5}, {40 * kMs, 2}, {200 * kSecond, 1}}, EVENT_SPAN)
      .Took({"a.A", "sell"}, {{700, 1}}, EVENT_SPAN)
      .Time(Calls("a.A.main"), {.calls = 1, .ns = 10 * kMs})
      .Time(Calls("a.A.main a.A.f"), {.calls = 4, .ns = 20 * kMs, .gc_ns = 5 * kMs})
      .Time(Calls("a.A.main a.A.f a.A.f"), {.calls = 2, .ns = 1 * kMs})
      .Sample(EVENT_GC, {}, {5 * kMs, 1, 1})
      .Sample(EVENT_GC, {}, {5 * kMs + 1, 1, 2})
      .Sample(EVENT_LOCK, Calls("a.A.main"), {30 * kMs, 2})
      .Sample(EVENT_NATIVE, Calls("a.A.main"), {512, 1})
      .Sample(EVENT_STALL, {}, {1, 2, 3, 4, 5})
      .Sample(EVENT_COUNTER, {Label("Exceptions created"), thrown, {"a.A", "f"}}, {3})
      .Sample(EVENT_COUNTER, {Label("Exceptions created"), thrown, {"a.A", "main"}}, {4})
      .Sample(EVENT_COUNTER, {Label("Classes loaded"), Label("bootstrap")}, {450})
      .Sample(EVENT_COUNTER, {Label("Threads started"), Label("pool-*")}, {8})
      .Sample(EVENT_COUNTER, {Label("Methods compiled"), Label("whole methods")}, {90})
      .Count("process.cpu_ns", 1'500'000'001)
      .Count("cost.handler_ns", 3 * kMs)
      .Count("lost.spans", 6)
      .Count("memory.bytes", 1 << 20);
  Counted(jvm, "orders", 12).At(1);

  Scrape got = Scraper(folder_).At(1);
  const struct {
    const char *name;
    Labels labels;
    double value;
  } expected[] = {
      {"dunlin_jvm_running", {{"service", "shop"}, {"pid", "41"}, {"env", "prod"}}, 1},
      {"dunlin_jvm_info", {{"jvm_host", "till"}, {"jvm_version", "21"}}, 1},
      {"dunlin_jvm_start_time_seconds", {}, 1'772'334'000},
      {"dunlin_jvm_last_write_time_seconds", {}, 1'772'334'001},
      {"dunlin_process_cpu_seconds_total", {}, 1.500000001},
      {"dunlin_sampled_cpu_seconds_total", {}, 0.07},
      {"dunlin_allocated_bytes_total", {}, 4096},
      {"dunlin_allocated_objects_total", {}, 3},
      {"dunlin_native_allocated_bytes_total", {}, 512},
      {kBuckets, {{"span", "pay"}, {"le", "0.0015"}}, 0},
      {kBuckets, {{"span", "pay"}, {"le", "0.0025"}}, 5},
      {kBuckets, {{"span", "pay"}, {"le", "0.05"}}, 7},
      {kBuckets, {{"span", "pay"}, {"le", "100"}}, 7},
      {kBuckets, {{"span", "pay"}, {"le", "+Inf"}}, 8},
      {kSpans, {{"span", "pay"}}, 8},
      {kSpanSeconds, {{"span", "pay"}}, 200.09},
      {kBuckets, {{"span", "a.A.sell"}, {"le", "0.00001"}}, 1},
      {"dunlin_method_calls_total", {{"method", "a.A.f"}}, 6},
      {"dunlin_method_self_seconds_total", {{"method", "a.A.f"}}, 0.021},
      {"dunlin_method_seconds_total", {{"method", "a.A.f"}}, 0.026},
      {"dunlin_method_seconds_total", {{"method", "a.A.main"}}, 0.036},
      {"dunlin_gc_pause_seconds_bucket", {{"le", "0.005"}}, 1},
      {"dunlin_gc_pause_seconds_bucket", {{"le", "0.0075"}}, 2},
      {"dunlin_gc_pause_seconds_sum", {}, 0.010000001},
      {"dunlin_lock_wait_seconds_total", {}, 0.03},
      {"dunlin_lock_waits_total", {}, 2},
      {"dunlin_safepoint_seconds_total", {}, 1e-9},
      {"dunlin_safepoints_total", {}, 2},
      {"dunlin_run_queue_seconds_total", {}, 3e-9},
      {"dunlin_throttled_seconds_total", {}, 4e-9},
      {"dunlin_counts_total", {{"counter", "orders"}}, 12},
      {"dunlin_exceptions_total", {{"exception", "a.Oops"}}, 7},
      {"dunlin_classes_loaded_total", {{"loader", "bootstrap"}}, 450},
      {"dunlin_threads_started_total", {{"thread", "pool-*"}}, 8},
      {"dunlin_compilations_total", {{"compilation", "whole methods"}}, 90},
      {"dunlin_agent_cost_seconds_total", {{"source", "handler"}}, 0.003},
      {"dunlin_agent_lost_total", {{"loss", "spans"}}, 6},
      {"dunlin_agent_memory_bytes", {}, 1 << 20},
  };
  for (const auto &[name, labels, value] : expected) {
    EXPECT_EQ(got(name, labels), value) << name << testing::PrintToString(labels);
  }
  EXPECT_EQ(Complaints(got.text), "");
}

TEST_F(Metrics, ASourceThatIsOnHasSeriesBeforeItsFirstSample) {
  Jvm jvm(folder_, {{"gc.enabled", "1"}});
  jvm.Count("cost.thread_ns", 9).Count("memory.bytes", 9).At(1);
  Scraper scraper(folder_);
  Scrape got = scraper.At(1);
  EXPECT_EQ(got("dunlin_gc_pause_seconds_count") + got("dunlin_allocated_bytes_total"), 0);
  EXPECT_EQ(got.Count("dunlin_lock_waits_total"), 0U);

  jvm.Count("cost.thread_ns", 8).Count("memory.bytes", 8).At(2);
  got = scraper.At(2);
  EXPECT_EQ(got("dunlin_agent_cost_seconds_total"), 9e-9);
  EXPECT_EQ(got("dunlin_agent_memory_bytes"), 8);
}

TEST_F(Metrics, ABucketHasNoLongerSpanAndAllThatAreAThirtySecondShorter) {
  Jvm jvm(folder_);
  std::mt19937_64 random(1);
  std::map<uint64_t, uint64_t> durations;
  for (int i = 0; i < 3000; i++) durations[random() >> (26 + random() % 26)]++;
  for (uint64_t edge : ledger_edges_ns) durations[edge + 1]++, durations[edge - edge / 32]++;
  jvm.Took(Label("s"), durations, EVENT_SPAN).At(1);

  Scrape got = Scraper(folder_).At(1);
  ASSERT_EQ(got.Count(kBuckets), 41U);
  for (const auto &[series, value] : got.series) {
    if (series.first != kBuckets || series.second.at("le") == "+Inf") continue;
    auto edge = static_cast<uint64_t>(std::llround(std::stod(series.second.at("le")) * 1e9));
    double least = 0, most = 0;
    for (auto [ns, count] : durations) {
      least += ns <= edge - edge / 32 ? static_cast<double>(count) : 0;
      most += ns <= edge ? static_cast<double>(count) : 0;
    }
    EXPECT_GE(value, least) << edge;
    EXPECT_LE(value, most) << edge;
  }
}

TEST_F(Metrics, ValuesCoverTheWholeLifeThroughPruningAndRestarts) {
  Jvm jvm(folder_);
  Scraper constant(folder_), seldom(folder_);
  std::mt19937 random(2);
  std::map<std::string, double> spans, calls, counts;
  double bytes = 0;
  for (uint64_t step = 0, now = 0; step < 60; step++) {
    std::string name = "n" + std::to_string(random() % (1 + step / 8));
    uint32_t amount = 1 + random() % 1000;
    jvm.Took(Label(name), {{random(), amount}}, EVENT_SPAN)
        .Time({{"a.A", name}}, {.calls = amount + 1, .ns = 5})
        .Alloc({}, "byte[]", amount, 1);
    Counted(jvm, name, amount + 2).At(now += 1 + random() % 200);
    spans[name] += amount, calls["a.A." + name] += amount + 1, counts[name] += amount + 2;
    bytes += amount;
    Strings files = files_in(folder_);
    for (size_t i = 0; i + 1 < files.size(); i++) {
      if (random() % 2) std::filesystem::remove(files[i]);
    }

    Scrape got = constant.At(now);
    for (const auto &[key, value] : spans) ASSERT_EQ(got(kSpans, {{"span", key}}), value);
    for (const auto &[key, value] : calls) {
      ASSERT_EQ(got("dunlin_method_calls_total", {{"method", key}}), value);
    }
    for (const auto &[key, value] : counts) {
      ASSERT_EQ(got("dunlin_counts_total", {{"counter", key}}), value);
    }
    ASSERT_EQ(got("dunlin_allocated_bytes_total"), bytes);
    ASSERT_EQ(Scraper(folder_).At(now).text, got.text);
    if (step % 17 == 0) {
      ASSERT_EQ(seldom.At(now).text, got.text);
    }
  }
  EXPECT_THAT(files_in(folder_).front(), Not(HasSubstr("-00000")));
}

TEST_F(Metrics, ARecordingWithoutALedgerIsCountedFromItsSamples) {
  {
    Jvm jvm(folder_);
    for (uint64_t now = 100; now <= 1000; now += 100) {
      jvm.AtNs((now - 50) * kSecond)
          .Took(Label("pay"), {{now * kMs, 2}}, EVENT_SPAN)
          .Time(Calls("a.A.f a.A.g"), {.calls = 3, .ns = kSecond})
          .Sample(EVENT_GC, {}, {kMs, 1, now / 100})
          .At(now);
    }
  }
  // A segment that is cut has no ledger. This leaves out the first samples.
  std::string saved = scratch_folder() + "/saved";
  Answer("save", {"--from", "+100s", "--thread", "main", "-o", saved});
  ASSERT_GT(files_in(saved).size(), 2U);
  Scrape got = Scraper(saved).At(1001);
  EXPECT_EQ(got(kSpans), 18);
  EXPECT_EQ(got(kBuckets, {{"le", "0.35"}}), 4);
  EXPECT_EQ(got("dunlin_method_calls_total"), 27);
  EXPECT_EQ(got("dunlin_method_seconds_total", {{"method", "a.A.f"}}), 9);
  EXPECT_EQ(got("dunlin_gc_pause_seconds_count"), 10);
}

TEST_F(Metrics, RecordingsOfEarlierReleasesGiveWhatTheirReportsSay) {
  Scrape requests = Scraper(KeptRecording("requests")).At(0);
  EXPECT_EQ(requests(kSpans, {{"span", "Till.sell"}}), 200);
  EXPECT_EQ(requests(kBuckets, {{"span", "Till.sell"}, {"le", "0.05"}}), 198);
  Scrape timing = Scraper(KeptRecording("timing")).At(0);
  EXPECT_EQ(timing("dunlin_method_calls_total"), 10905);
  EXPECT_EQ(timing("dunlin_method_calls_total", {{"method", "shop.Shop$Cart.add"}}), 200);
  EXPECT_NEAR(timing("dunlin_method_seconds_total", {{"method", "shop.Shop.serve"}}), 0.249, 5e-4);
  Scrape memory = Scraper(KeptRecording("memory")).At(0);
  EXPECT_EQ(memory("dunlin_exceptions_total", {{"exception", "java.lang.NumberFormatException"}}),
            150);
  EXPECT_EQ(memory("dunlin_classes_loaded_total"), 460);
  EXPECT_EQ(memory("dunlin_gc_pause_seconds_bucket", {{"le", "100"}}), 5);
  for (const Scrape &got : {requests, timing, memory}) EXPECT_EQ(Complaints(got.text), "");
}

TEST_F(Metrics, HostileNamesStayTextAndApart) {
  const Strings whole = {"say \"hi\"", "two\nlines\n", "back\\n\\", "} 1\n# EOF", "東京", ""};
  const Strings changed = {"a\0b"s,
                           "a\\u0000b",
                           "\x1b[2J\r",
                           "\xff",
                           std::string(60000, 'x') + "1",
                           std::string(60000, 'x') + "2",
                           "[overflow]"};
  Jvm jvm(folder_, {{"service", "a\"b\\\nc"}});
  for (const std::string &name : With(whole, changed)) {
    Counted(jvm, name, 1).Took(Label(name), {{kMs, 1}}, EVENT_SPAN);
    jvm.Time({{"A", name}}, {.calls = 1});
  }
  jvm.At(1);
  Scrape got = Scraper(folder_).At(1);
  EXPECT_EQ(Complaints(got.text), "");
  for (const std::string &name : whole) {
    EXPECT_EQ(got(kSpans, {{"span", name}, {"service", "a\"b\\\nc"}}), 1);
  }
  EXPECT_EQ(got(kSpans, {{"span", "a\\u0000b"}}), 2);
  EXPECT_EQ(got(kSpans, {{"span", "\\u001b[2J\\u000d"}}), 1);
  for (const char *name : {kSpans, "dunlin_counts_total", "dunlin_method_calls_total"}) {
    EXPECT_EQ(got(name), 13);
    EXPECT_EQ(got.Count(name), 12U);
  }
  for (const std::string &line : split(got.text, '\n')) EXPECT_LT(line.size(), 400U);
}

TEST_F(Metrics, TheUsersLabelsGetValidNamesOfTheirOwn) {
  const Labels names = {{"env", "env"},
                        {"app.io/partOf", "app_io_part_of"},
                        {"a-b", "a_b"},
                        {"a.b", "a_b_2"},
                        {"a_b_2", "a_b_2_2"},
                        {"Job", "label_job"},
                        {"label_job", "label_job_2"},
                        {"instance", "label_instance"},
                        {"le", "label_le"},
                        {"span", "label_span"},
                        {"service", "label_service"},
                        {"__name__", "label___name__"},
                        {"9", "label_9"},
                        {"区", "label__"}};
  Labels properties, expected;
  for (const auto &[key, name] : names) properties["label." + key] = expected[name] = "\"" + key;
  Jvm jvm(folder_, properties);
  jvm.Took(Label("s"), {{kMs, 1}}, EVENT_SPAN).At(1);
  Scrape got = Scraper(folder_).At(1);
  EXPECT_EQ(got(kSpans, expected), 1);
  EXPECT_EQ(Complaints(got.text), "");
}

TEST_F(Metrics, NamesBeyondTheLimitsAddUpUnderOverflowAndStayThere) {
  Scraper scraper(folder_);
  std::vector<std::unique_ptr<Jvm>> jvms;
  auto work = [](Jvm &jvm, uint64_t now) {
    for (int i = 0; i < 250; i++) jvm.Took(Label(std::to_string(i)), {{kMs, 1}}, EVENT_SPAN);
    jvm.At(now);
  };
  for (int i = 0; i < 8; i++) {
    jvms.push_back(std::make_unique<Jvm>(folder_, Labels{{"pid", std::to_string(i)}}));
    work(*jvms.back(), 1);
    if (i == 0) {
      EXPECT_EQ(scraper.At(1)(kSpans, {{"span", "[overflow]"}}), 50);
    }
  }
  Scrape got = scraper.At(1);
  EXPECT_EQ(got(kSpans), 2000);
  EXPECT_EQ(got.Count(kSpans), 8 * 11 + 50000 / 43U);
  std::string starved;
  for (int i = 0; i < 8; i++) {
    if (got.Count(kSpans, {{"pid", std::to_string(i)}}) == 11) starved = std::to_string(i);
  }

  // The others end, and leave room that only a new JVM takes.
  std::unique_ptr<Jvm> kept = std::move(jvms.at(std::stoul(starved)));
  jvms.clear();
  work(*kept, 400);
  scraper.At(400);
  Jvm late(folder_, {{"pid", "9"}}, 400);
  work(late, 401);
  work(*kept, 401);
  got = scraper.At(401);
  EXPECT_EQ(got(kSpans, {{"pid", starved}, {"span", "[overflow]"}}), 3 * 240);
  EXPECT_EQ(got.Count(kSpans, {{"pid", "9"}}), 201U);
}

}  // namespace
