// The parts of the footprint that need no JVM.
#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <atomic>
#include <cstring>
#include <thread>

#include "tests/jvm/harness/process.h"

extern "C" {
#include "agent/footprint/cgroup_memory.h"
#include "agent/footprint/glibc_arenas.h"
#include "agent/footprint/pace.h"
#include "agent/footprint/resident.h"
#include "agent/os/clock.h"
#include "agent/os/safe_read.h"

// The C library's own, also where a sanitizer has replaced malloc.
void *__libc_malloc(size_t size);  // NOLINT(bugprone-reserved-identifier)
void __libc_free(void *block);     // NOLINT(bugprone-reserved-identifier)
}

namespace {

constexpr uint64_t kMiB = 1 << 20;

TEST(Resident, CountsOnlyTouchedPagesAndOnlyTheRangeOnThem) {
  size_t size = 100 * kMiB;
  char *pages = static_cast<char *>(
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  madvise(pages, size, MADV_NOHUGEPAGE);
  auto low = reinterpret_cast<uintptr_t>(pages);
  EXPECT_EQ(resident_in(low, low + size), 0);
  struct resident_totals before, after;
  ASSERT_TRUE(resident_totals(&before));
  memset(pages + 10 * kMiB, 1, 30 * kMiB);
  ASSERT_TRUE(resident_totals(&after));
  EXPECT_NEAR(after.anonymous - before.anonymous, 30 * kMiB, 6 * kMiB);
  EXPECT_EQ(resident_in(low, low + size), 30 * kMiB);
  EXPECT_EQ(resident_in(low + 11 * kMiB + 5, low + size), 29 * kMiB - 5);
  EXPECT_EQ(resident_in(low + 11 * kMiB + 5, low + 11 * kMiB + 12), 7);
  EXPECT_EQ(resident_in(low + 5, low + 5), 0);
  munmap(pages, size);
  EXPECT_EQ(resident_in(low, low + size), 0);
}

cgroup_memory ReadCgroup(std::string groups, std::string mounts) {
  FILE *group_list = fmemopen(groups.data(), groups.size(), "r");
  FILE *mount_list = fmemopen(mounts.data(), mounts.size(), "r");
  cgroup found;
  cgroup_find(&found, "memory", group_list, mount_list);
  fclose(group_list);
  fclose(mount_list);
  return cgroup_read(&found);
}

void MakeGroup(const std::string &folder, int version, const char *usage, const char *limit) {
  mkdir(folder.c_str(), 0700);
  write_file(folder + (version == 1 ? "/memory.usage_in_bytes" : "/memory.current"), usage);
  write_file(folder + (version == 1 ? "/memory.limit_in_bytes" : "/memory.max"), limit);
}

TEST(Cgroup, TakesTheGroupWithTheLowestLimitInVersion2) {
  std::string top = scratch_folder();
  MakeGroup(top + "/a b", 2, "900\n", "max\n");
  MakeGroup(top + "/a b/pod", 2, "300\n", "1000\n");
  MakeGroup(top + "/a b/pod/jvm", 2, "200\n", "2000\n");
  MakeGroup(top + "/a b/free", 2, "50\n", "max\n");
  std::string mounts = "1 1 0:1 / /proc rw - proc proc rw\n2 1 0:2 / " + top +
                       "/a\\040b rw shared:4 - cgroup2 cgroup2 rw\n";
  cgroup_memory memory = ReadCgroup("0::/pod/jvm\n", mounts);
  EXPECT_EQ(memory.usage, 300);
  EXPECT_EQ(memory.limit, 1000);
  EXPECT_EQ(ReadCgroup("0::/free\n", mounts).usage, 50);
  EXPECT_EQ(ReadCgroup("0::/free\n", mounts).limit, 0);
  EXPECT_EQ(ReadCgroup("0::/\n", mounts).usage, 900);
  EXPECT_EQ(ReadCgroup("3:cpu:/pod\n", mounts).usage, 0);
}

TEST(Cgroup, FindsAContainersGroupInVersion1) {
  std::string top = scratch_folder();
  MakeGroup(top + "/memory", 1, "700\n", "4096\n");
  MakeGroup(top + "/memory/free", 1, "10\n", "9223372036854771712\n");
  std::string mounts = "1 1 0:1 / " + top + " rw - cgroup2 none rw\n2 1 0:2 /box " + top +
                       "/cpu rw - cgroup none rw,cpu\n3 1 0:3 /box " + top +
                       "/memory rw - cgroup none rw,memory\n";
  EXPECT_EQ(ReadCgroup("5:cpu:/box\n4:blkio,memory:/box\n0::/\n", mounts).usage, 700);
  EXPECT_EQ(ReadCgroup("0::/\n4:memory:/box/free\n", mounts).limit, 4096);
  EXPECT_EQ(ReadCgroup("4:memory:/boxes\n", mounts).usage, 0);
}

// The share of a day that goes to readings, and how many there are.
std::pair<double, int> Paced(bool is_close, int64_t cost, uint64_t growth_per_second) {
  pace paced = {};
  paced.is_close = is_close;
  int readings = 0;
  for (int64_t second = 1; second <= 86400; second++) {
    uint64_t total = 100 * kMiB + second % 100 * growth_per_second;
    if (pace_wants_glance(&paced, second * SECOND) &&
        pace_wants_reading(&paced, second * SECOND, total)) {
      pace_note_reading(&paced, second * SECOND, total, cost);
      readings++;
    }
  }
  return {static_cast<double>(paced.spent) / (86400.0 * SECOND), readings};
}

TEST(Pace, HoldsTheCostWhateverAReadingTakes) {
  for (int64_t cost : {MILLISECOND / 2, 10 * MILLISECOND, 200 * MILLISECOND}) {
    EXPECT_LT(Paced(false, cost, 0).first, 0.000015) << cost;
    EXPECT_LT(Paced(false, cost, kMiB).first, 0.00051) << cost;
    EXPECT_LT(Paced(true, cost, kMiB).first, 0.0034) << cost;
  }
  EXPECT_GT(Paced(false, MILLISECOND, 0).second, 86400 / 140);
  EXPECT_GT(Paced(false, MILLISECOND, kMiB).second, 86400 / 20);
  EXPECT_EQ(Paced(true, MILLISECOND, 0).second, 86400);
}

class Arenas : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    ASSERT_TRUE(safe_read_start(SAFE_READ_BY_RECOVERY));
    __libc_free(__libc_malloc(1));
    ASSERT_TRUE(glibc_arenas_find());
  }

  static double Held() {
    uint64_t bytes;
    EXPECT_TRUE(glibc_arenas_held(INT64_MAX, &bytes));
    return static_cast<double>(bytes);
  }

  // Frees every other one of these blocks, and gives the size of their chunks.
  static double Fragment(size_t count, size_t size) {
    static void *blocks[1 << 17];
    for (size_t i = 0; i < 2 * count; i++) blocks[i] = memset(__libc_malloc(size - 8), 1, size - 8);
    for (size_t i = 0; i < count; i++) __libc_free(blocks[2 * i]);
    return static_cast<double>(count * size);
  }
};

TEST_F(Arenas, CanBeWalkedWhileTheyChange) {
  double before = Held();
  std::atomic<bool> done = false;
  std::vector<std::jthread> threads;
  for (unsigned seed = 0; seed < 2; seed++) {
    threads.emplace_back([&done, seed]() mutable {
      void *blocks[256] = {};
      while (!done) {
        void *&block = blocks[rand_r(&seed) % 256];
        __libc_free(block);
        size_t size = 1 + rand_r(&seed) % (1 << rand_r(&seed) % 17);
        block = memset(__libc_malloc(size), 0x55, size);
      }
      for (void *block : blocks) __libc_free(block);
    });
  }
  for (long i = sized(1000, 100000); i > 0; i--) EXPECT_LT(Held(), before + 48 * kMiB);
  done = true;
  threads.clear();
  malloc_trim(0);
}

TEST_F(Arenas, HoldWhatWasFreedInEachKindOfListAndArena) {
  // No block fits into the hole of an earlier one.
  for (size_t size : {64, 512, 4096, 65536}) {
    double before = Held(), freed = Fragment(4 * kMiB / size, size);
    EXPECT_NEAR(Held() - before, freed, freed / 10) << size;
    before = Held();
    std::thread([&] { freed = Fragment(4 * kMiB / size, size); }).join();
    EXPECT_NEAR(Held() - before, freed, freed / 10) << size << " on a thread";
  }
  uint64_t part;
  EXPECT_FALSE(glibc_arenas_held(0, &part));
  double before = Held();
  malloc_trim(0);
  EXPECT_GT(before - Held(), 6 * kMiB);
}

}  // namespace
