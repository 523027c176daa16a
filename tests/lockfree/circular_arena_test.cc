#include <gtest/gtest.h>

#include <cstdint>

#include "tests/lockfree/stress.h"

extern "C" {
#include "lockfree/circular_arena.h"
}

// The site table's stress test covers the arena under real threads.
namespace {

class CircularArena : public testing::Test {
 protected:
  static constexpr ptrdiff_t kRefused = -1;

  ptrdiff_t ClaimOffset(size_t size) {
    char *claim = static_cast<char *>(circular_arena_claim(&arena, size, &position));
    return claim != nullptr ? claim - memory : kRefused;
  }

  char memory[100] = {};
  circular_arena arena = {.memory = memory, .capacity = sizeof memory, .claimed = 0, .freed = 0};
  uint64_t position = 0;
};

TEST_F(CircularArena, ARefusedClaimLeavesTheRoomToOthers) {
  EXPECT_EQ(ClaimOffset(60), 0);
  EXPECT_EQ(ClaimOffset(41), kRefused);
  EXPECT_EQ(ClaimOffset(40), 60);
  EXPECT_EQ(circular_arena_used(&arena), 100U);
}

TEST_F(CircularArena, AClaimNeverWrapsAroundTheEnd) {
  EXPECT_EQ(ClaimOffset(90), 0);
  circular_arena_free(&arena, 90);
  EXPECT_EQ(ClaimOffset(20), 10);
  EXPECT_EQ(position, 110U);
  EXPECT_EQ(circular_arena_used(&arena), 40U);
}

TEST_F(CircularArena, AClaimThatLosesTheLastRoomIsRefused) {
  InRaceWindow(0, [&] { EXPECT_EQ(ClaimOffset(100), 0); });
  EXPECT_EQ(ClaimOffset(10), kRefused);
}

}  // namespace
