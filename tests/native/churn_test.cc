#include <dlfcn.h>
#include <gtest/gtest.h>

#include <atomic>
#include <filesystem>
#include <thread>

#include "tests/native/harness.h"

namespace {

constexpr size_t kMemory = 512 << 10;

size_t OpenDescriptors() {
  std::filesystem::directory_iterator all("/proc/self/fd");
  return std::distance(begin(all), end(all));
}

TEST(Churn, MemoryAndDescriptorsLevelOff) {
  StartNative(kMemory);
  ASSERT_EQ(dlsym(RTLD_DEFAULT, "mallctl") != nullptr, getenv("WITH_JEMALLOC") != nullptr);
  auto churn = [](int rounds) {
    for (int round = 0; round < rounds; round++) {
      Chain chain(ChainPath(round % 2 ? "no_id" : "twin"));
      native_refresh();
      ASSERT_EQ(FunctionAt(chain.WalkInside().sites[1]), round % 2 ? "inner_a" : "inner_b");
    }
  };
  churn(40);
  size_t memory = native_memory();
  size_t descriptors = OpenDescriptors();
  churn(400);
  EXPECT_EQ(native_memory(), memory);
  EXPECT_LE(native_memory(), kMemory);
  EXPECT_EQ(OpenDescriptors(), descriptors);
}

// One thread loads, walks and unloads. Another walks from wherever the first last was, which may
// be unmapped at any moment. This one refreshes and names.
TEST(Churn, WalksStayTrueWhileLibrariesComeAndGo) {
  StartNative(kMemory);
  constexpr int kRounds = 1500;
  const char *variants[] = {"frameless", "twin", "no_id", "no_id_twin"};
  std::vector<native_site> sites(kRounds);
  std::atomic<int> walked = 0;
  std::atomic<int> named = 0;
  std::atomic<uintptr_t> last_pc = 0;

  std::thread loader([&] {
    for (int round = 0; round < kRounds; round++) {
      Chain chain(ChainPath(variants[round % 4]));
      Walk walk = chain.WalkInside();
      EXPECT_TRUE(walk.reached_root);
      sites[round] = walk.sites[1];
      last_pc = walk.frames[1].pc;
      walked++;
      // Now and then stay loaded until named, so that some names must come out.
      while (round % 25 == 0 && named <= round) std::this_thread::yield();
    }
  });
  std::thread stray([&] {
    uintptr_t stack[512] = {};
    for (unsigned turn = 0; walked < kRounds; turn++) {
      native_cursor cursor = {};
      cursor.frame = {last_pc + turn % 64, reinterpret_cast<uintptr_t>(stack), 0};
      cursor.stack_end = reinterpret_cast<uintptr_t>(std::end(stack));
      Walk walk;
      WalkFrom(cursor, &walk);
      EXPECT_EQ(walk.depth, 1);
    }
  });
  int with_symbols = 0;
  while (named < kRounds) {
    native_refresh();
    for (; named < walked; named++) {
      std::string name = FunctionAt(sites[named]);
      // A library that came and went through every try at its symbols keeps its offsets.
      if (name.starts_with(std::string("lib") + variants[named % 4] + ".so+0x")) continue;
      if (name != "?" || named % 25 == 0) {
        EXPECT_EQ(name, named % 2 ? "inner_b" : "inner_a");
        with_symbols++;
      }
    }
  }
  loader.join();
  stray.join();
  EXPECT_GE(with_symbols, kRounds / 25 / 2);
}

}  // namespace
