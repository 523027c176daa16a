#include <gtest/gtest.h>

extern "C" {
#include "agent/hotspot/frame_sizes.h"
}

namespace {

// A code heap of one block, whose header is all that the cache reads.
class FrameSizes : public testing::Test {
 protected:
  void SetUp() override {
    layout.code_low = reinterpret_cast<uintptr_t>(&block);
    layout.heap_block = {.used = 0, .size = 4};
    layout.nmethod.compile_id = 0;
    pc = layout.code_low + 700;
    code compiled = {layout.code_low + 4, 48, block.compile_id, true};
    frame_sizes_put(pc, &compiled);
  }

  struct alignas(128) {
    bool used = true;
    uint32_t compile_id = 1234;
  } block;
  uintptr_t pc = 0;
  code found = {};
};

TEST_F(FrameSizes, RemembersOnlyThatAddress) {
  ASSERT_TRUE(frame_sizes_get(pc, &found));
  EXPECT_EQ(found.frame_size, 48);
  EXPECT_EQ(found.compile_id, 1234);
  for (uintptr_t other = pc + 1; other < pc + 100'000; other++) {
    ASSERT_FALSE(frame_sizes_get(other, &found));
  }
}

TEST_F(FrameSizes, ForgetsCodeThatWasFreed) {
  block.used = false;
  EXPECT_FALSE(frame_sizes_get(pc, &found));
}

TEST_F(FrameSizes, ForgetsCodeWhosePlaceWasTaken) {
  block.compile_id++;
  EXPECT_FALSE(frame_sizes_get(pc, &found));
}

}  // namespace
