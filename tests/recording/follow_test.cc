#include <fcntl.h>

#include <random>

#include "tests/recording/support.h"

namespace {

class Follow : public testing::Test {
 protected:
  void SetUp() override {
    for (uint64_t second = 0; second < 100; second++) {
      run.Add({{"main", "step" + std::to_string(second)}});
      recorder_set_counter(run.get(), "work", 10 * second);
      run.Flush(second == 99);
    }
    bytes = ReadFile(Files(run.folder).at(0));
    fd = open(NewPath().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  }

  void TearDown() override {
    segment_free(followed);
    close(fd);
  }

  void Append(const std::string &more) const {
    ASSERT_EQ(write(fd, more.data(), more.size()), static_cast<ssize_t>(more.size()));
  }

  std::vector<Sample> Read(uint64_t keep_from_ns) {
    EXPECT_TRUE(segment_follow(fd, keep_from_ns, &followed));
    return Samples({Segment(followed, [](segment *) {})});
  }

  TestRun run;
  std::string bytes;
  int fd = -1;
  segment *followed = nullptr;
};

TEST_F(Follow, GivesWhatAFreshReadWouldHoweverTheFileGrows) {
  std::mt19937 random(1);
  EXPECT_FALSE(segment_follow(fd, 0, &followed));
  for (size_t size = 0, step = 40; size < bytes.size(); step = 1 + random() % 300) {
    Append(bytes.substr(size, step));
    size += step;
    ASSERT_EQ(Read(0), Samples({Parse(bytes.substr(0, size))}));
  }
  EXPECT_TRUE(followed->ended_cleanly);
  EXPECT_EQ(followed->damage_count, 0U);
}

TEST_F(Follow, LetsGoOfOldSamplesAndReadings) {
  Append(bytes);
  EXPECT_EQ(Read(kStart + 51 * kSecond).size(), 50U);
  EXPECT_EQ(Read(kStart + 99 * kSecond), Sorted({run.added[98], run.added[99]}));
  reading earliest = segment_earliest_reading(followed, "work");
  EXPECT_EQ(earliest.time_ns, kStart + 99 * kSecond);
  EXPECT_EQ(earliest.value, 980U);
  EXPECT_EQ(segment_earliest_reading(followed, "absent").time_ns, 0U);
}

TEST_F(Follow, NeverReadsABlockAgainAndNoticesAFileThatShrank) {
  Append(bytes);
  Read(0);
  std::string zeros(bytes.size(), '\0');
  ASSERT_GT(pwrite(fd, zeros.data(), zeros.size(), 0), 0);
  EXPECT_EQ(Read(0), Sorted(run.added));
  ASSERT_EQ(ftruncate(fd, 100), 0);
  EXPECT_FALSE(segment_follow(fd, 0, &followed));
}

}  // namespace
