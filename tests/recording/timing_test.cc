// What exact timing adds to the format: samples of five values, histograms and lists.
#include <fcntl.h>
#include <unistd.h>

#include <random>
#include <span>

#include "tests/recording/crafted_segment.h"
#include "tests/recording/support.h"

extern "C" {
#include "agent/recording/excerpt.h"
#include "lockfree/log_buckets.h"
}

namespace {

using Buckets = std::map<uint32_t, uint64_t>;
using Histogram = std::tuple<uint64_t, std::string, std::string, Buckets>;  // time, thread, method
using Histograms = std::multiset<Histogram>;
using Lists = std::map<std::string, std::string>;

Histogram Add(TestRun &run, const std::string &thread, const std::string &method,
              const Buckets &buckets) {
  std::vector<bucket_count> list;
  for (auto [bucket, count] : buckets) list.push_back({bucket, count});
  histogram added = {run.now_ns,        recorder_thread(run.get(), 1, Text(thread)),
                     run.Frame(method), EVENT_TIME,
                     list.data(),       list.size()};
  recorder_add_histogram(run.get(), &added);
  return {run.now_ns, thread, method, buckets};
}

Histograms Read(const std::vector<Segment> &segments) {
  Histograms all;
  for (const Segment &from : segments) {
    for (histogram next; segment_next_histogram(from.get(), &next);) {
      Buckets buckets;
      for (auto [bucket, count] : std::span(next.buckets, next.bucket_count))
        buckets[bucket] = count;
      all.emplace(next.time_ns, Str(from->threads[next.thread].name),
                  Str(from->functions[from->frames[next.frame].function].name), buckets);
    }
  }
  return all;
}

Lists ListsOf(const Segment &from) {
  Lists lists;
  for (auto [key, value] : std::span(from->lists, from->list_count)) lists[Str(key)] = Str(value);
  return lists;
}

TEST(Timing, SamplesAndHistogramsOfAnySizeComeBack) {
  TestRun run(NewPath(), {.memory_bytes = 2 << 20});
  std::mt19937_64 random(1);
  Histograms added;
  std::vector<std::array<uint64_t, TIME_VALUES>> values, read;
  for (int i = 0; i < 6000; i++) {
    Buckets buckets;
    for (int b = i % 500 ? 1 + i % 20 : 4 * LOG_BUCKETS; b > 0; b--) {
      buckets[random() % LOG_BUCKETS] = 1 + (random() >> (1 + random() % 63));
    }
    added.insert(Add(run, "t" + std::to_string(i % 3), "m" + std::to_string(i % 700), buckets));
    sample timed = {run.now_ns, 2, run.Context({"a"}), EVENT_TIME, {}, 0};
    for (uint64_t &value : timed.values) value = random();
    values.push_back(std::to_array(timed.values));
    recorder_add(run.get(), &timed);
    if (recorder_is_crowded(run.get())) run.Flush();
  }
  run.Flush(true);
  std::vector<Segment> segments = ReadAll(run.folder);
  EXPECT_TRUE(Read(segments) == added);
  for (const Segment &from : segments) {
    for (sample next; segment_next_sample(from.get(), &next);) {
      read.push_back(std::to_array(next.values));
    }
  }
  EXPECT_TRUE(read == values);
  EXPECT_FALSE(Facts(run).contains("lost.unwritten_durations"));
}

TEST(Timing, DurationsThatDoNotFitOrCannotBeWrittenAreCounted) {
  TestRun run(NewPath(), {.memory_bytes = 1 << 20});
  for (int i = 0; i < 10000; i++) Add(run, "t", "m", {{5, 2}, {900, 1}});
  EXPECT_TRUE(recorder_is_crowded(run.get()));
  EXPECT_LE(recorder_memory(run.get()), 1U << 20);
  Add(run, "t", "m", {{LOG_BUCKETS, 7}});
  run.Flush();
  std::vector<Segment> segments = ReadAll(run.folder);
  size_t kept = Read(segments).size();
  EXPECT_GT(kept, 1000U);
  EXPECT_EQ(Counter(segments.back(), "lost.unwritten_durations"), 3 * (10000 - kept) + 7);

  fs::remove_all(run.folder);
  WriteFile(run.folder, "in the way");
  Add(run, "t", "m", {{5, 100}});
  run.Flush();
  EXPECT_EQ(Facts(run)["lost.unwritten_durations"], "30107");
}

TEST(Timing, ListsAreWrittenOnlyWhenTheyChangeAndInEachSegment) {
  TestRun run(NewPath(), {.memory_bytes = 8 << 20});
  std::mt19937 random(1);
  Lists lists;
  auto set = [&](int number) {
    std::string key = "time.skipped.big." + std::to_string(number), value(8000, 0);
    for (char &letter : value) letter = static_cast<char>('a' + random() % 26);
    recorder_set_property(run.get(), key.c_str(), (lists[key] = value).c_str());
  };
  for (int i = 0; i < 24; i++) set(i);
  run.Flush();
  fs::path file = Files(run.folder).at(0);
  uint64_t before = fs::file_size(file);
  for (int i = 0; i < 70; i++) {
    recorder_set_property(run.get(), "note.time", std::to_string(i).c_str());
    if (i == 5) set(3);
    run.Flush();
  }
  EXPECT_LT(fs::file_size(file) - before, 16000U);
  run.now_ns += 600 * kSecond;
  run.Flush();
  run.Flush();
  std::vector<Segment> segments = ReadAll(run.folder);
  ASSERT_EQ(segments.size(), 2U);
  for (const Segment &each : segments) EXPECT_TRUE(ListsOf(each) == lists);
}

TEST(Timing, FollowingAndExcerptsKeepTheChosenHistograms) {
  TestRun run;
  recorder_set_property(run.get(), "time.skipped.native", "native\nA.f()V");
  Add(run, "t", "early", {{1, 1}});
  run.Flush();
  int fd = open(Files(run.folder).at(0).c_str(), O_RDONLY | O_CLOEXEC);
  segment *growing = nullptr;
  ASSERT_TRUE(segment_follow(fd, 0, &growing));
  Segment followed(growing, segment_free);
  EXPECT_EQ(Read({followed}).size(), 1U);
  Histograms late = {Add(run, "t", "late", {{70, 2}})};
  run.Flush();
  ASSERT_TRUE(segment_follow(fd, run.now_ns, &growing));
  EXPECT_EQ(Read({followed}), late);
  close(fd);

  const bool threads[] = {true, true, true};
  excerpt chosen = {kStart + kSecond, UINT64_MAX, threads, nullptr, nullptr};
  fs::path copy = NewPath();
  fd = open(copy.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  EXPECT_EQ(excerpt_write(ReadAll(run.folder).at(0).get(), &chosen, fd), 0);
  close(fd);
  EXPECT_EQ(Read(ReadAll(copy)), late);
  EXPECT_EQ(ListsOf(ReadAll(copy).at(0)), (Lists{{"time.skipped.native", "native\nA.f()V"}}));
}

TEST(Timing, AMalformedHistogramIsDamageAndALostMethodIsMarked) {
  auto histogram_of = [](const std::vector<uint64_t> &steps, const std::vector<uint64_t> &counts) {
    return Record(RECORD_HISTOGRAMS, Numbers({EVENT_TIME, 1}) + Column({0}) + Column({18}) +
                                         Column({18}) + Column({2}) + Column(steps) +
                                         Column(counts));
  };
  for (const std::string &bad : {histogram_of({LOG_BUCKETS - 1, 0}, {1, 1}),
                                 histogram_of({1, 1}, {1}), Record(RECORD_LIST, Part("key"))}) {
    Segment read = Parse(SegmentHeader() + Block(bad + histogram_of({3, 0}, {5, 6})));
    EXPECT_EQ(read->damage_count, 1U);
    EXPECT_EQ(Read({read}), (Histograms{{0, kDamaged, kDamaged, {{3, 5}, {4, 6}}}}));
  }
}

}  // namespace
