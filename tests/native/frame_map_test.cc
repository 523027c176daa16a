#include <gtest/gtest.h>

#include "tests/native/harness.h"

extern "C" {
#include "agent/native/fde_search.h"
#include "agent/native/frame_map.h"
#include "agent/native/image_table.h"
#include "agent/native/rule_cache.h"
}

namespace {

bool IsLinkedByTables(const image &library, uintptr_t address) {
  cfi_frame frame;
  rule found;
  return fde_search_frame(&library, address, &frame) == CFI_FOUND &&
         rule_from_cfi(&frame, &found) && rule_is_linked(found);
}

TEST(FrameMap, AgreesWithTheTablesOfThisProgram) {
  StartNative(16 << 20);
  auto inside = reinterpret_cast<uintptr_t>(IsLinkedByTables);
  native_keep(inside);
  image library;
  ASSERT_TRUE(image_table_find(inside, &library));
  ASSERT_NE(library.frame_map, nullptr);
  for (uintptr_t at = library.begin; at < library.end; at += 1024) {
    ASSERT_FALSE(frame_map_is_linked(&library, at));
    SiteOf(reinterpret_cast<void *>(at));
  }
  native_refresh();
  size_t by_map = 0;
  size_t by_tables = 0;
  for (uintptr_t at = library.begin; at < library.end; at += 3) {
    bool mapped = frame_map_is_linked(&library, at);
    bool linked = IsLinkedByTables(library, at);
    ASSERT_TRUE(linked || !mapped) << FunctionAt(library.origin + (at - library.begin));
    by_map += mapped;
    by_tables += linked;
  }
  EXPECT_GT(by_map, by_tables * 3 / 4);
  Walk walk;
  WalkHere(&walk);
  EXPECT_TRUE(walk.reached_root);
}

}  // namespace
