

#include <numeric>
#include <random>

#include "tests/recording/support.h"

extern "C" {
#include "agent/recording/format.h"
#include "tools/dunlin/follow/trail.h"
}

namespace {

using Numbers = std::vector<uint64_t>;
using Seconds = std::pair<uint64_t, uint64_t>;

// A segment then lasts ten seconds, and ten of them stay.
const Limits kShortSegments = {.keep_ns = 80 * kSecond};

Seconds SecondsOf(range span) {
  return {(span.from_ns - kStart) / kSecond, (span.to_ns - kStart) / kSecond};
}

// Each flush has one sample, whose first value is its number.
void Record(TestRun &run, int flushes) {
  for (int i = 0; i < flushes; i++) {
    run.Add({{"main", "m" + std::to_string(run.added.size() % 7)}, run.added.size() + 1});
    run.Flush();
  }
}

Numbers Counting(uint64_t first, uint64_t last) {
  Numbers numbers(last - first + 1);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

class Follower {
 public:
  explicit Follower(const fs::path &folder, place from = {}) : folder_(folder) {
    roster_.folder = folder_.c_str();
    path.place = from;
    path.keeps_levels = true;
  }
  Follower(const Follower &) = delete;
  ~Follower() {
    trail_release(&path);
    roster_release(&roster_);
  }

  const roster &List() {
    roster_refresh(&roster_);
    return roster_;
  }

  trail_status Advance(uint64_t seconds) {
    List();
    return trail_advance(&path, roster_.count > 0 ? roster_.runs : nullptr, seconds * kSecond,
                         &error);
  }

  void Accept() {
    if (trail_has_stretch(&path)) {
      ranges.push_back(SecondsOf(trail_range(&path)));
      if (path.missed.to_ns != 0) missed.push_back(SecondsOf(path.missed));
      for (sample found; segment_next_sample(path.segment, &found);) {
        if (found.event == EVENT_CPU) seen.push_back(found.values[0]);
      }
    }
    trail_accept(&path);
  }

  // Takes every whole stretch.
  trail_status Drain(uint64_t seconds) {
    trail_status status;
    while ((status = Advance(seconds)) == TRAIL_FULL) Accept();
    if (status == TRAIL_ENDED) Accept();
    return status;
  }

  trail path = {};
  read_error error = {};
  Numbers seen;
  std::vector<Seconds> ranges, missed;

 private:
  fs::path folder_;
  roster roster_ = {};
};

TEST(Trail, GivesWholeStretchesAndWaitsForTheRest) {
  TestRun run;
  Follower follower(run.folder);
  EXPECT_EQ(follower.Advance(4), TRAIL_GONE);
  Record(run, 10);
  EXPECT_EQ(follower.Drain(4), TRAIL_WAITING);
  EXPECT_EQ(follower.seen, Counting(1, 8));
  Record(run, 3);
  run.Flush(true);
  EXPECT_EQ(follower.Drain(4), TRAIL_ENDED);
  EXPECT_EQ(follower.seen, Counting(1, 13));
  EXPECT_EQ(follower.ranges, (std::vector<Seconds>{{0, 4}, {4, 8}, {8, 12}, {12, 14}}));
  EXPECT_EQ(follower.path.segment, nullptr);
  EXPECT_EQ(follower.Drain(4), TRAIL_ENDED);
  EXPECT_EQ(follower.ranges.size(), 4);
  EXPECT_TRUE(follower.missed.empty());
}

TEST(Trail, GivesASampleThatIsWrittenLate) {
  TestRun run;
  Follower follower(run.folder);
  Record(run, 4);
  follower.Drain(2);
  run.Add({.stack = {"late"}, .first = 5, .time_ns = kStart});
  run.Flush(true);
  follower.Drain(2);
  EXPECT_EQ(follower.seen, Counting(1, 5));
  EXPECT_EQ(follower.ranges.back(), Seconds(4, 5));
}

TEST(Trail, TellsWhatWasPrunedBeforeItCame) {
  TestRun run(NewPath(), kShortSegments);
  Follower follower(run.folder);
  Record(run, 5);
  follower.Drain(5);
  Record(run, 30);
  std::vector<fs::path> files = Files(run.folder);
  fs::remove(files[0]);
  fs::remove(files[1]);
  follower.Drain(5);
  EXPECT_EQ(follower.missed, (std::vector<Seconds>{{5, 20}}));
  Numbers expected = Counting(1, 35);
  expected.erase(expected.begin() + 5, expected.begin() + 20);
  EXPECT_EQ(follower.seen, expected);
}

TEST(Trail, MissesNothingOfASegmentThatItHadRead) {
  TestRun run(NewPath(), kShortSegments);
  Follower follower(run.folder);
  Record(run, 10);
  follower.Drain(7);
  Record(run, 10);
  fs::remove(Files(run.folder)[0]);
  follower.Drain(10);
  EXPECT_EQ(follower.seen, Counting(1, 20));
  EXPECT_TRUE(follower.missed.empty());
}

TEST(Trail, EndsWhenAKilledJvmHasBeenSilent) {
  auto run = std::make_unique<TestRun>();
  Follower follower(run->folder);
  fs::path folder = run->folder;
  Record(*run, 3);
  EXPECT_EQ(follower.Drain(10), TRAIL_WAITING) << "a JVM that holds its lock is only stopped";
  run.reset();
  fs::last_write_time(Files(folder)[0], fs::file_time_type::clock::now() + std::chrono::hours(1));
  EXPECT_EQ(follower.Drain(10), TRAIL_WAITING) << "it may be between two segments";
  fs::last_write_time(Files(folder)[0], fs::file_time_type::clock::now() - std::chrono::hours(1));
  EXPECT_EQ(follower.Drain(10), TRAIL_ENDED);
  EXPECT_EQ(follower.seen, Counting(1, 3));
}

TEST(Trail, GoesOnWhenAJvmThatSeemedDeadWritesAgain) {
  TestRun run(NewPath(), kShortSegments);
  Follower follower(run.folder);
  Record(run, 10);
  EXPECT_EQ(follower.Drain(4), TRAIL_ENDED);
  Record(run, 4);
  EXPECT_EQ(follower.Drain(4), TRAIL_WAITING);
  EXPECT_EQ(follower.seen, Counting(1, 14));
}

TEST(Trail, KnowsTheLevelsFromAPlaceInMidSegment) {
  TestRun run;
  uint32_t key = recorder_open_level(run.get(), EVENT_LIVE, 0, run.Context({"hoard"}));
  recorder_set_level(run.get(), key, std::array<uint64_t, LEVEL_VALUES>{4096, 1}.data());
  Record(run, 6);
  Follower first(run.folder);
  ASSERT_EQ(first.Advance(3), TRAIL_FULL);
  first.Accept();
  Follower second(run.folder, first.path.place);
  ASSERT_EQ(second.Advance(3), TRAIL_FULL);
  ASSERT_GE(second.path.levels.count, key);
  EXPECT_EQ(second.path.levels.levels[key - 1].values[0], 4096);
}

TEST(Trail, StopsAtALaterFormatAndSkipsADestroyedSegment) {
  TestRun run(NewPath(), kShortSegments);
  Record(run, 25);
  fs::path second = Files(run.folder)[1];
  std::string bytes = ReadFile(second);
  auto *header = reinterpret_cast<segment_header *>(bytes.data());
  header->version++;
  segment_header_seal(header);
  WriteFile(second, bytes);
  Follower follower(run.folder);
  EXPECT_EQ(follower.Drain(5), TRAIL_BLOCKED);
  EXPECT_NE(strstr(follower.error.message, "later format"), nullptr);
  EXPECT_EQ(follower.seen, Counting(1, 10));

  WriteFile(second, std::string(100, 'x'));
  EXPECT_EQ(follower.Drain(5), TRAIL_WAITING);
  EXPECT_EQ(follower.missed, (std::vector<Seconds>{{10, 20}}));
}

// The file grows a few bytes at a time, and the follower is replaced at random.
TEST(Trail, GivesEachSampleOnceWhereverItIsInterrupted) {
  TestRun run(NewPath(), kShortSegments);
  Record(run, 44);
  run.Flush(true);
  for (unsigned seed = 0; seed < 20; seed++) {
    std::mt19937 random(seed);
    fs::path copy = NewPath();
    fs::create_directory(copy);
    auto follower = std::make_unique<Follower>(copy);
    for (const fs::path &file : Files(run.folder)) {
      std::string bytes = ReadFile(file);
      for (size_t size = 0; size < bytes.size();) {
        size += random() % 300;
        WriteFile(copy / file.filename(), bytes.substr(0, size));
        follower->Drain(1 + random() % 6);
        if (random() % 4 != 0) continue;
        auto next = std::make_unique<Follower>(copy, follower->path.place);
        next->seen = follower->seen;
        next->ranges = follower->ranges;
        follower = std::move(next);
      }
    }
    EXPECT_EQ(follower->Drain(3), TRAIL_ENDED) << seed;
    EXPECT_EQ(follower->seen, Counting(1, 44)) << seed;
    for (size_t i = 1; i < follower->ranges.size(); i++) {
      EXPECT_EQ(follower->ranges[i].first, follower->ranges[i - 1].second) << seed;
    }
  }
}

TEST(Roster, FindsLaterRunsAndCountsACopyOnce) {
  TestRun first(NewPath(), kShortSegments);
  Follower follower(first.folder);
  EXPECT_EQ(follower.List().error, ENOENT);
  Record(first, 15);
  std::vector<fs::path> files = Files(first.folder);
  fs::copy(files[0], first.folder / "copy.dunlin");
  fs::rename(files[1], first.folder / "renamed.dunlin");
  WriteFile(first.folder / "other.dunlin", "not a segment");
  fs::create_directory(first.folder / "folder.dunlin");
  const roster &listed = follower.List();
  ASSERT_EQ(listed.count, 1);
  ASSERT_EQ(listed.runs->count, 2);
  EXPECT_EQ(listed.runs->files[0].path, files[0]);
  EXPECT_EQ(listed.runs->files[1].sequence, 2);

  uint64_t id = listed.runs->id;
  TestRun second(first.folder);
  Record(second, 1);
  EXPECT_EQ(follower.List().count, 2);
  EXPECT_EQ(roster_find(&listed, id)->count, 2);
  EXPECT_EQ(roster_find(&listed, id + 1), nullptr);
}

}  // namespace
