#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <random>

#include "tests/recording/support.h"

namespace {

// The disk takes `room` more bytes, at most `step` at a time.
struct {
  size_t room = SIZE_MAX;
  size_t step = SIZE_MAX;
  bool interrupts = false;
} disk;
bool links_are_foreign = false;

}  // namespace

extern "C" {
ssize_t __real_pwrite(int fd, const void *bytes, size_t size, off_t offset);
int __real_fstatat(int folder, const char *name, struct stat *status, int flags);

ssize_t __wrap_pwrite(int fd, const void *bytes, size_t size, off_t offset) {
  static bool odd_call = false;
  odd_call = !odd_call;
  if (disk.room == 0 || (disk.interrupts && odd_call)) {
    errno = disk.room ? EINTR : ENOSPC;
    return -1;
  }
  size = std::min({size, disk.room, disk.step});
  disk.room -= size;
  return __real_pwrite(fd, bytes, size, offset);
}

int __wrap_fstatat(int folder, const char *name, struct stat *status, int flags) {
  int result = __real_fstatat(folder, name, status, flags);
  if (result == 0 && links_are_foreign && S_ISLNK(status->st_mode)) status->st_uid = geteuid() + 1;
  return result;
}
}

namespace {

class Faults : public testing::Test {
 protected:
  void TearDown() override {
    disk = {};
    links_are_foreign = false;
  }

  // Three samples a second.
  void Work(int seconds) {
    while (seconds--) {
      run.Add({{"main", "serve", "parse"}});
      run.Add({{"main", "serve", "step" + std::to_string(run.added.size())}, 2, 20 * kMs});
      run.Add({{"main", "serve", "byte[]"}, 4096, 8, EVENT_ALLOC});
      run.Flush();
    }
  }

  // Returns how many samples were lost.
  uint64_t ExpectRecovery(const std::string &cause) {
    Work(2);
    run.Flush(true);
    EXPECT_EQ(TestRun::warnings.size(), 1U);
    EXPECT_NE(TestRun::warnings.at(0).find(run.folder.string() + ": " + cause), std::string::npos)
        << TestRun::warnings.at(0);
    std::vector<Segment> segments = ReadAll(run.folder);
    EXPECT_EQ(segments.size(), Files(run.folder).size());
    for (const Segment &segment : segments) {
      EXPECT_EQ(segment->damage_count + segment->unfinished_bytes, 0U);
      EXPECT_GT(segment->counter_count, 0U);
    }
    std::vector<Sample> read = Samples(segments);
    EXPECT_TRUE(std::ranges::includes(Sorted(run.added), read));
    EXPECT_TRUE(std::ranges::binary_search(read, run.added.back()));
    ExpectTotalsReconcile(segments.back(), run.added, read);
    return Counter(segments.back(), "lost.unwritten");
  }

  TestRun run;
};

TEST_F(Faults, ShortAndInterruptedWritesLoseNothing) {
  disk.step = 7;
  disk.interrupts = true;
  Work(3);
  EXPECT_EQ(Samples(ReadAll(run.folder)), Sorted(run.added));
  EXPECT_TRUE(TestRun::warnings.empty());
}

TEST_F(Faults, TheDiskFillsTwice) {
  for (int outage = 0; outage < 2; outage++) {
    Work(2);
    disk.room = 60;
    Work(25);
    disk = {};
  }
  EXPECT_EQ(ExpectRecovery("No space left on device"), 150U);
  EXPECT_EQ(List(run.folder).back().sequence, 3U);
  EXPECT_LE(recorder_generation(run.get()), 7U);
}

TEST_F(Faults, TheDiskFillsAtEveryOffset) {
  for (size_t room = 0; room < 600; room++) {
    SCOPED_TRACE(room);
    run = TestRun();
    disk.room = room;
    Work(5);
    disk = {};
    ASSERT_GT(ExpectRecovery("No space left on device"), 0U);
  }
}

TEST_F(Faults, TheLedgerCountsWhatCouldNotBeWritten) {
  for (size_t room = 0; room < 900; room += 7) {
    SCOPED_TRACE(room);
    run = TestRun();
    for (int second = 0; second < 8; second++) {
      if (second == 1 || second == 6) disk.room = second == 1 ? room : SIZE_MAX;
      run.Add({{"f"}, 10, 1, EVENT_TIME});
      run.Flush();
    }
    std::vector<Segment> segments = ReadAll(run.folder);
    for (const Segment &segment : segments) ASSERT_TRUE(segment->has_ledger);
    ASSERT_EQ(BookOf(segments.back(), BOOK_METHODS), (Book{{"app.Main.f", {8, 80, 80}}}));
  }
}

TEST_F(Faults, AFlushOfManyBlocksIsTakenBackWhole) {
  Work(1);
  std::mt19937_64 random(1);
  for (int i = 0; i < 10000; i++) run.Add({{"main"}, random(), random()});
  disk.room = 120000;
  run.Flush();
  disk = {};
  EXPECT_EQ(ExpectRecovery("No space left on device"), 10000U);
}

TEST_F(Faults, ANoteOutlastsAFailureAtEveryOffsetAndIsWrittenOnce) {
  for (size_t room = 0; room < 600; room += 7) {
    run = TestRun();
    Work(1);
    recorder_note(run.get(), kStart + kSecond, "cpu=1ms");
    disk.room = room;
    Work(3);
    disk = {};
    Work(2);
    ASSERT_EQ(NotesOf(ReadAll(run.folder)), (Notes{{kStart + kSecond, "cpu=1ms"}})) << room;
  }
}

TEST_F(Faults, ALongOutageKeepsTheLatestNotesAndCountsTheRest) {
  disk.room = 0;
  for (int i = 0; i < 100; i++) {
    recorder_note(run.get(), run.now_ns, std::to_string(i).c_str());
    run.Flush();
    ASSERT_FALSE(recorder_is_crowded(run.get()));
  }
  disk = {};
  run.Flush();
  std::vector<Segment> segments = ReadAll(run.folder);
  ASSERT_EQ(NotesOf(segments).size(), 32U);
  EXPECT_EQ(NotesOf(segments).front().second, "68");
  EXPECT_EQ(Counter(segments.back(), "notes.dropped"), 68U);
}

TEST_F(Faults, APropertyTellsOfEachFailureAndOfItsEnd) {
  Work(1);
  EXPECT_FALSE(Facts(run).contains("note.disk"));
  for (int outage = 0; outage < 2; outage++) {
    disk.room = 0;
    Work(2);
    EXPECT_EQ(Facts(run)["note.disk"], TestRun::warnings.at(0));
    disk = {};
    Work(1);
    EXPECT_EQ(Str(segment_property(ReadAll(run.folder).back().get(), "note.disk")->value),
              "writing the recording failed for a time (No space left on device) and has resumed");
  }
}

TEST_F(Faults, AFullDiskLeavesNoEmptyFiles) {
  disk.room = 0;
  Work(5);
  EXPECT_TRUE(Files(run.folder).empty());
}

class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &old_);
    rlimit limit = {bytes, old_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &old_);
  }

 private:
  rlimit old_;
};

// SIGXFSZ would end the test.
TEST_F(Faults, TheFileSizeLimitCostsOneFlushForEachSegment) {
  {
    FileSizeLimit limit(2048);
    Work(40);
  }
  uint64_t lost = ExpectRecovery("File too large");
  EXPECT_EQ(lost, 3 * (Files(run.folder).size() - 1));
}

TEST_F(Faults, TheLossIsRecordedWhenOnlyTheTotalsFit) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 500; i++) run.Add({{std::to_string(random())}});
  {
    FileSizeLimit limit(512);
    run.Flush(true);
  }
  Segment only = ReadAll(run.folder).at(0);
  EXPECT_TRUE(only->ended_cleanly);
  ExpectTotalsReconcile(only, run.added, {});
}

// The child tells of each flush, and its writes are short so that the kill often lands within one.
TEST_F(Faults, EveryFinishedFlushOpensAfterAKillAndWhileWriting) {
  std::mt19937 random(1);
  for (int round = 0; round < 50; round++) {
    run = TestRun();
    int flushes[2];
    ASSERT_EQ(pipe(flushes), 0);
    pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      close(flushes[0]);
      disk.step = 3;
      do Work(1);
      while (write(flushes[1], "", 1) == 1);
      _exit(1);
    }
    close(flushes[1]);
    char flush;
    size_t finished = read(flushes[0], &flush, 1);
    usleep(random() % 2000);
    EXPECT_EQ(ReadAll(run.folder).at(0)->damage_count, 0U);
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    while (read(flushes[0], &flush, 1) == 1) finished++;
    close(flushes[0]);

    std::vector<Segment> segments = ReadAll(run.folder);
    EXPECT_GE(Samples(segments).size(), 3 * finished);
    EXPECT_EQ(segments.back()->damage_count, 0U);
    EXPECT_FALSE(segments.back()->ended_cleanly);
  }
}

TEST_F(Faults, TheFolderCannotBeMade) {
  WriteFile(run.folder, "a file in the way");
  Work(4);
  fs::remove(run.folder);
  EXPECT_EQ(ExpectRecovery("Not a directory"), 12U);
}

TEST_F(Faults, TheFolderIsDeleted) {
  Work(4);
  fs::remove_all(run.folder);
  EXPECT_EQ(ExpectRecovery("the segment in use was deleted"), 12U);
  EXPECT_EQ(recorder_generation(run.get()), 1U);
}

TEST_F(Faults, TheSegmentIsDeleted) {
  Work(3);
  fs::remove(Files(run.folder).at(0));
  EXPECT_EQ(ExpectRecovery("the segment in use was deleted"), 9U);
}

TEST_F(Faults, TheSegmentIsEmptied) {
  Work(3);
  fs::resize_file(Files(run.folder).at(0), 0);
  EXPECT_EQ(ExpectRecovery("the segment in use was deleted"), 9U);
}

TEST_F(Faults, TheApplicationTakesOverTheDescriptor) {
  Work(1);
  int fd = 0;
  std::error_code closed;
  while (!fs::equivalent("/proc/self/fd/" + std::to_string(fd), Files(run.folder).at(0), closed)) {
    ASSERT_LT(++fd, 1024);
  }
  fs::path theirs = NewPath();
  int their_fd = open(theirs.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  dup2(their_fd, fd);
  Work(1);
  EXPECT_EQ(fs::file_size(theirs), 0U);
  EXPECT_EQ(close(fd), 0);
  close(their_fd);
  std::vector<Segment> segments = ReadAll(run.folder);
  std::vector<Sample> read = Samples(segments);
  EXPECT_EQ(read, Sorted(run.added));
  ExpectTotalsReconcile(segments.back(), run.added, read);
}

TEST_F(Faults, ALinkPlantedInASharedFolderIsRefusedButTheUsersOwnIsFollowed) {
  fs::path target = NewPath();
  fs::create_directory(target);
  fs::create_directory_symlink(target, run.folder);
  fs::permissions(run.folder.parent_path(), fs::perms::all | fs::perms::sticky_bit);
  links_are_foreign = true;
  Work(2);
  EXPECT_TRUE(Files(target).empty());
  links_are_foreign = false;
  EXPECT_EQ(ExpectRecovery("its path has a symbolic link"), 6U);
}

TEST_F(Faults, ALinkPlantedAtTheNextSegmentsNameIsNotFollowed) {
  run = TestRun(NewPath(), {.keep_ns = 16 * kSecond});
  Work(2);
  std::string next = Files(run.folder).at(0);
  next.replace(next.find("000001.dunlin"), 6, "000002");
  fs::path victim = NewPath();
  WriteFile(victim, "precious");
  fs::create_symlink(victim, next);
  Work(1);
  EXPECT_EQ(ReadFile(victim), "precious");
  fs::remove(next);
  EXPECT_EQ(ExpectRecovery("File exists"), 3U);
}

}  // namespace
