#include <fcntl.h>
#include <sys/stat.h>

#include <random>

#include "tests/recording/crafted_segment.h"
#include "tests/recording/support.h"

namespace {

constexpr uint64_t kDisk = 1 << 20;

uint64_t FolderBytes(const fs::path &folder) {
  uint64_t bytes = 0;
  for (const fs::path &file : Files(folder)) bytes += fs::file_size(file);
  return bytes;
}

// About 9 KB.
void BusySecond(TestRun &run) {
  std::mt19937_64 random(run.now_ns);
  for (int i = 0; i < 500; i++) run.Add({{"a"}, random(), random()});
  run.Flush();
}

fs::path Plant(const fs::path &path, const std::string &bytes, time_t age_seconds) {
  fs::create_directories(path.parent_path());
  WriteFile(path, bytes);
  timespec time = {static_cast<time_t>(kStart / kSecond) - age_seconds, 0};
  timespec times[] = {time, time};
  utimensat(AT_FDCWD, path.c_str(), times, 0);
  return path;
}

std::string Name(uint64_t run_id) {
  char name[SEGMENT_NAME_SIZE];
  segment_name_format(name, run_id, 1);
  return name;
}

TEST(Pruner, TheDiskLimitHoldsAndTheTotalsSurvive) {
  TestRun run(NewPath(), {.disk_bytes = kDisk});
  for (int second = 0; second < 250; second++) {
    BusySecond(run);
    ASSERT_LE(FolderBytes(run.folder), kDisk);
  }
  EXPECT_GT(FolderBytes(run.folder), kDisk / 2);
  std::vector<segment_identity> kept = List(run.folder);
  EXPECT_GT(kept.front().sequence, 1U);
  EXPECT_EQ(kept.back().sequence - kept.front().sequence + 1, kept.size());
  EXPECT_EQ(ReadAll(run.folder).back()->totals[EVENT_CPU].records, run.added.size());
}

TEST(Pruner, TheAgeLimitHolds) {
  TestRun run(NewPath(), {.keep_ns = 10 * kSecond});
  for (uint64_t second = 1; second <= 60; second++) {
    run.Flush();
    uint64_t reach = run.now_ns - List(run.folder).front().start_ns;
    ASSERT_GE(reach, std::min<uint64_t>(second, 10) * kSecond);
    ASSERT_LE(reach, 12 * kSecond);
  }
}

TEST(Pruner, LiveRunsShareTheLimit) {
  fs::path folder = NewPath();
  TestRun idle(folder, {.disk_bytes = kDisk});
  idle.Add({{"only"}});
  idle.Flush();
  std::vector<TestRun> busy;
  busy.reserve(3);
  for (int i = 0; i < 3; i++) busy.emplace_back(folder, Limits{.disk_bytes = kDisk});
  for (int second = 0; second < 80; second++) {
    for (TestRun &run : busy) {
      BusySecond(run);
      ASSERT_LE(FolderBytes(folder), kDisk);
    }
  }
  idle.Flush();
  EXPECT_TRUE(TestRun::warnings.empty());
}

TEST(Pruner, EarlierRunsGoOldestFirstEvenWhenTheirListOutgrowsMemory) {
  TestRun run(NewPath(), {.disk_bytes = kDisk, .memory_bytes = 1 << 20});
  for (int age = 1; age <= 5000; age++) Plant(run.folder / Name(age), SEGMENT_MAGIC, age);
  run.Flush();
  size_t kept = Files(run.folder).size() - 1;
  EXPECT_EQ(kept, kDisk / 16 * 15 / 4096 - 1);
  for (size_t age = 1; age <= kept; age++) EXPECT_TRUE(fs::exists(run.folder / Name(age))) << age;
}

TEST(Pruner, OnlySegmentsAreDeletedOrCounted) {
  TestRun run(NewPath(), {.disk_bytes = kDisk, .keep_ns = 100 * kSecond});
  fs::path expired = Plant(run.folder / Name(1), SegmentHeader(), 1000);
  fs::path elsewhere = Plant(NewPath(), SegmentHeader(), 1000);
  std::vector<fs::path> safe = {
      Plant(run.folder / Name(2), SegmentHeader(), 10),
      Plant(run.folder / Name(3), std::string(2 * kDisk, 'x'), 5),
      Plant(run.folder / Name(4), "not a segment", 1000),
      Plant(run.folder / "incident.dunlin", SegmentHeader(), 1000),
      Plant(run.folder / (Name(5) + ".saved"), SegmentHeader(), 1000),
      Plant(run.folder / Name(6) / Name(7), SegmentHeader(), 1000),
      run.folder / Name(8),
      run.folder / Name(9),
  };
  fs::create_symlink(elsewhere, run.folder / Name(8));
  mkfifo((run.folder / Name(9)).c_str(), 0600);
  run.Flush();
  EXPECT_FALSE(fs::exists(expired));
  for (const fs::path &path : safe) EXPECT_TRUE(fs::exists(path)) << path;
}

TEST(Pruner, AFolderFarFromItsLimitsIsScannedEveryTenMinutes) {
  TestRun run;
  run.Flush();
  fs::path expired = Plant(run.folder / Name(1), SegmentHeader(), 30 * 86400);
  for (int second = 1; second < 600; second++) run.Flush();
  EXPECT_TRUE(fs::exists(expired));
  run.Flush();
  EXPECT_FALSE(fs::exists(expired));
}

}  // namespace
