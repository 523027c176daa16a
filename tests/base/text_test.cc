#include <gtest/gtest.h>

extern "C" {
#include "agent/base/text.h"
}

namespace {

TEST(Text, ComparesEveryByte) {
  EXPECT_TRUE(text_equal(text_of("put"), text{"putAll", 3}));
  EXPECT_FALSE(text_equal(text_of("put"), text_of("putAll")));
  EXPECT_FALSE(text_equal(text{"a\0b", 3}, text{"a\0c", 3}));
  EXPECT_TRUE(text_equal(text{nullptr, 0}, text_of("")));
}

}  // namespace
