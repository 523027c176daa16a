#include <algorithm>
#include <map>
#include <set>

#include "tests/control/running_jvm.h"

extern "C" {
#include "agent/recording/reader.h"
#include "lockfree/log_buckets.h"
}

namespace {

const std::string kServed = "Requests$Served.";
constexpr double kMillisecond = 1e6;

struct Seen {
  sample row;
  std::string thread;
  Strings methods;  // without their classes, leaf first

  bool has(const std::string &method) const {
    return std::ranges::find(methods, method) != methods.end();
  }
};

struct Kept {
  span row;
  std::string name, thread;
};

// All that one run has written so far.
struct Contents {
  explicit Contents(const Recording &recording, int run = 0) {
    segment_list list;
    read_error error;
    if (!segment_list_load(&list, recording.folder.c_str(), &error)) return;
    for (size_t i = 0; i < list.count; i++) {
      run -= i > 0 && list.entries[i].identity.run_id != list.entries[i - 1].identity.run_id;
      segment *read;
      if (run != 0 || segment_read(list.entries[i].path, &read, &error) != READ_OK) continue;
      Take(read);
      segment_free(read);
    }
    segment_list_release(&list);
  }

  void Take(segment *read) {
    auto name = [&](uint32_t frame) -> std::string {
      return read->functions[read->frames[frame].function].name.bytes;
    };
    for (sample row; segment_next_sample(read, &row);) {
      Seen seen = {row, read->threads[row.thread].name.bytes, {}};
      for (uint32_t at = row.context; at; at = read->contexts[at].parent) {
        seen.methods.push_back(name(read->contexts[at].frame));
      }
      if (row.event == EVENT_SPAN) counts[seen.methods.at(0)] += row.values[SPAN_COUNT];
      if (row.event == EVENT_TIME) timed[seen.methods.at(0)] += row.values[TIME_CALLS];
      samples[row.event].push_back(seen);
    }
    for (histogram row; segment_next_histogram(read, &row);) {
      for (size_t i = 0; row.event == EVENT_SPAN && i < row.bucket_count; i++) {
        buckets[name(row.frame)][row.buckets[i].bucket] += row.buckets[i].count;
      }
    }
    for (span row; segment_next_span(read, &row);) {
      Kept &kept = spans[row.id];
      if (row.duration_ns < kept.row.duration_ns) continue;
      kept = {row, name(row.name), read->threads[row.thread].name.bytes};
    }
    for (size_t i = 0; i < read->property_count; i++) {
      properties[read->properties[i].key.bytes] = read->properties[i].value.bytes;
    }
    for (size_t i = 0; i < read->list_count; i++) {
      properties[read->lists[i].key.bytes] = read->lists[i].value.bytes;
    }
    for (size_t i = 0; i < read->counter_count; i++) {
      counters[read->counters[i].name.bytes] = read->counters[i].value;
    }
  }

  std::vector<Kept> named(const std::string &name) const {
    std::vector<Kept> found;
    for (const auto &[id, kept] : spans) {
      if (kept.name == name) found.push_back(kept);
    }
    return found;
  }

  // The names of the spans of the samples that were taken in `method`. Empty for no span.
  std::set<std::string> spans_under(event_kind event, const std::string &method) {
    std::set<std::string> names;
    for (const Seen &seen : samples[event]) {
      if (seen.has(method)) names.insert(seen.row.span ? spans.at(seen.row.span).name : "");
    }
    return names;
  }

  std::map<std::string, uint64_t> counts, timed, counters;
  std::map<std::string, std::map<uint32_t, uint64_t>> buckets;
  std::map<event_kind, std::vector<Seen>> samples;
  std::map<uint64_t, Kept> spans;
  std::map<std::string, std::string> properties;
};

using Names = std::set<std::string>;
using Counts = std::map<std::string, uint64_t>;

class Spans : public JdkTest {
 protected:
  Start start(const Strings &flags) const {
    return {.jdk = jdk(),
            .flags = flags,
            .class_path = runfile("tests/spans/requests.jar"),
            .main_class = "Requests"};
  }

  Recording recording;
};
ON_EVERY_JDK(Spans);

void ExpectSamplesInTheirSpans(Contents &all, event_kind event) {
  SCOPED_TRACE(event);
  EXPECT_EQ(all.spans_under(event, "workOfOuter"), Names{"outer"});
  EXPECT_EQ(all.spans_under(event, "workOfInner"), Names{"inner"});
  EXPECT_EQ(all.spans_under(event, "workOfNone"), Names{""});
  for (const Seen &seen : all.samples[event]) {
    if (!seen.row.span) continue;
    const Kept &kept = all.spans.at(seen.row.span);
    ASSERT_TRUE(kept.name != "inner" || all.spans.at(kept.row.parent).name == "outer");
    ASSERT_TRUE(kept.name != "outer" || kept.row.parent == 0);
    // Native samples are dated when they are collected, and the others to the millisecond.
    if (event == EVENT_NATIVE || kept.name != "inner") continue;
    double before_end =
        static_cast<double>(static_cast<int64_t>(kept.row.end_ns - seen.row.time_ns));
    ASSERT_GT(before_end, -500 * kMillisecond);
    ASSERT_LT(before_end, kept.row.duration_ns + 500 * kMillisecond);
  }
}

TEST_P(Spans, AreCountedKeptAndPutOnSamples) {
  RunningJvm jvm(start({"-Xss512k", "-XX:+UseSerialGC",
                        agent_flag(recording, "cpu=1ms,alloc=64k,nativemem=64k,span=" + kServed +
                                                  "*,span=Nowhere.nothing")}));
  jvm.obey("hang", 1);
  jvm.obey("quick", 1000);
  EXPECT_LT(jvm.obey("quick", 1000000), 100000) << "bytes were allocated";
  double from_outside = jvm.obey("slow", 30), from_inside = jvm.obey("inside", 0);
  jvm.obey("shapes", 100);
  double entered = jvm.obey("overflow", 1);
  jvm.obey("work", 200);
  jvm.obey("collect", 1);
  jvm.obey("threads", 300);
  ASSERT_TRUE(eventually([&] { return !Contents(recording).named("hung").empty(); }));
  ASSERT_TRUE(jvm.is_unharmed());
  Contents all(recording);

  Counts counts = all.counts;
  // A call can overflow the stack after its entry, or in its exit.
  auto overflowing = static_cast<double>(counts["bottomless"] + counts["atTheEdge"]);
  EXPECT_NEAR(overflowing, entered, entered / 10);
  counts.erase("bottomless"), counts.erase("atTheEdge");
  EXPECT_EQ(counts, (Counts{{"quick", 1001000},
                            {"sleepy", 20001},
                            {"catching", 100},
                            {"failing", 100},
                            {"recursive", 4000},
                            {"<init>", 100},
                            {"outer", 200},
                            {"inner", 200},
                            {"collecting", 1},
                            {"pooled", 300}}));
  EXPECT_GE(all.counters.at("lost.spans"), 100) << "one for each `super(…)` that threw";
  EXPECT_LT(all.counters.at("lost.spans"), 100 + entered / 10);
  for (const auto &[name, count] : all.counts) {
    uint64_t in_buckets = 0, slowest = 0;
    for (auto [bucket, times] : all.buckets[name]) in_buckets += times;
    for (const Kept &kept : all.named(name)) {
      if (!kept.row.is_open) slowest = std::max(slowest, kept.row.duration_ns);
    }
    ASSERT_EQ(in_buckets, count) << name;
    EXPECT_EQ(log_bucket_of(slowest), all.buckets[name].rbegin()->first) << name;
  }
  EXPECT_LT(all.named("quick").size(), 20000);
  EXPECT_TRUE(std::ranges::any_of(all.named("sleepy"), [&](const Kept &kept) {
    auto ns = static_cast<double>(kept.row.duration_ns);
    return ns >= from_inside * 0.999 && ns <= from_outside * 1.001 && kept.thread == "main";
  }));

  ExpectSamplesInTheirSpans(all, EVENT_CPU);
  ExpectSamplesInTheirSpans(all, EVENT_NATIVE);
  if (jdk() >= 11) ExpectSamplesInTheirSpans(all, EVENT_ALLOC);

  span collecting = all.named("collecting").at(0).row;
  EXPECT_GT(collecting.paused_ns, 0);
  EXPECT_TRUE(std::ranges::any_of(all.samples[EVENT_GC], [&](const Seen &pause) {
    return pause.row.values[GC_NS] / 2 <= collecting.paused_ns &&
           collecting.paused_ns <= pause.row.values[GC_NS] * 2;
  }));

  Kept hung = all.named("hung").at(0);
  EXPECT_TRUE(hung.row.is_open);
  EXPECT_EQ(hung.thread, "hanging");
  EXPECT_GE(hung.row.paused_ns, collecting.paused_ns * 0.99);
  EXPECT_GT(hung.row.end_ns, collecting.end_ns);

  Names pool_rows;
  for (const Seen &seen : all.samples[EVENT_SPAN]) {
    if (seen.has("pooled")) pool_rows.insert(seen.thread);
  }
  EXPECT_TRUE(pool_rows.contains("pool-*-thread-*"));
  for (const std::string &thread : pool_rows) EXPECT_TRUE(thread.starts_with("pool-")) << thread;
  for (const Kept &kept : all.named("pooled")) EXPECT_TRUE(kept.thread.starts_with("pool-7-"));

  EXPECT_EQ(all.properties.at("span.enabled"), "1");
  EXPECT_GT(all.counters.at("cost.span_ns"), 0);
  EXPECT_TRUE(all.properties.at("note.span.unmatched").contains("matches span=Nowhere.nothing."));
  EXPECT_TRUE(all.properties.at("time.skipped.native").contains("withoutCode"));
  EXPECT_FALSE(all.properties.contains("time.enabled") || all.counters.contains("cost.probe_ns"));
  EXPECT_TRUE(all.timed.empty());
}

TEST_P(Spans, ComeAndGoBesideExactTiming) {
  RunningJvm jvm(start({}));
  // Each step makes a power of ten of calls, so a count says in which steps it was counted.
  int calls = 1;
  auto step = [&](const std::string &command, const Strings &flags) {
    jvm.control(command, flags);
    jvm.obey("quick", calls);
    jvm.obey("other", calls);
    calls *= 10;
  };
  jvm.obey("quick", 7);
  step("attach", {"--out", recording.folder, "--span", kServed + "quick"});
  step("set", {"--time", kServed + "*"});
  step("set", {"--span", kServed + "other", "--span", kServed + "catching", "--span",
               kServed + "failing", "--span", kServed + "<init>"});
  jvm.obey("shapes", 5);
  step("set", {"--time", "off"});
  step("set", {"--span", "off", "--time", kServed + "quick"});
  EXPECT_EQ(Contents(recording).properties.at("span.enabled"), "0");
  step("set", {"--span", kServed + "quick"});
  jvm.control("stop");
  jvm.obey("quick", 7);
  calls = 1;
  step("attach", {"--out", recording.folder, "--span", kServed + "other"});
  ASSERT_TRUE(jvm.is_unharmed());

  Contents first(recording), second(recording, 1);
  EXPECT_EQ(
      first.counts,
      (Counts{{"quick", 100011}, {"other", 1100}, {"catching", 5}, {"failing", 5}, {"<init>", 5}}));
  EXPECT_EQ(first.timed, (Counts{{"quick", 110110},
                                 {"other", 110},
                                 {"catching", 5},
                                 {"failing", 5},
                                 {"recursive", 200},
                                 {"<init>", 10}}));
  for (const Seen &seen : first.samples[EVENT_TIME]) {
    ASSERT_TRUE(!seen.has("quick") || seen.methods.size() == 1) << "an exit was not passed on";
  }
  EXPECT_EQ(first.named("catching").size(), 5);
  EXPECT_EQ(second.counts, (Counts{{"other", 1}}));
  EXPECT_EQ(second.named("other").at(0).row.id, 1);
}

class VirtualSpans : public Spans {};
ON_JDKS_FROM(21, VirtualSpans);

TEST_P(VirtualSpans, FollowTheirThreads) {
  RunningJvm jvm(start({"-Djdk.virtualThreadScheduler.parallelism=3",
                        agent_flag(recording, "cpu=1ms,span=" + kServed + "*")}));
  // The agent asks for the JVM's events after the first span, and a reply follows a whole round.
  jvm.obey("virtual", 2);
  jvm.status();
  Contents early(recording);
  uint64_t settled_ns = 0;
  for (const Seen &seen : early.samples[EVENT_CPU])
    settled_ns = std::max(settled_ns, seen.row.time_ns);
  jvm.obey("virtual", 80);
  jvm.obey("linger", 0);
  jvm.control("set", {"--span", "off"});
  jvm.obey("finish", 0);
  ASSERT_TRUE(jvm.is_unharmed());

  Contents all(recording);
  EXPECT_EQ(all.counts, (Counts{{"red", 41}, {"blue", 41}, {"lingering", 1}}));
  EXPECT_EQ(all.counters.at("lost.spans") + all.counters.at("lost.span_moves"), 0);
  // By time and not by number, since a thread that ends adds a record at its first sample's time.
  std::erase_if(all.samples[EVENT_CPU],
                [&](const Seen &seen) { return seen.row.time_ns <= settled_ns; });
  EXPECT_EQ(all.spans_under(EVENT_CPU, "workOfRed"), Names{"red"});
  EXPECT_EQ(all.spans_under(EVENT_CPU, "workOfBlue"), Names{"blue"});
  EXPECT_EQ(all.spans_under(EVENT_CPU, "workOfLingering"), Names{"lingering"});
  EXPECT_EQ(all.spans_under(EVENT_CPU, "workOfNoColour"), Names{""});
  for (const auto &[id, kept] : all.spans) {
    EXPECT_EQ(kept.row.parent, 0);
    EXPECT_GE(kept.row.duration_ns, 4 * kMillisecond);
  }
}

}  // namespace
