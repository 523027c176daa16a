#include <gtest/gtest.h>

#include <random>

extern "C" {
#include "agent/base/buffer.h"
}

namespace {

TEST(Buffer, MatchesAStringUntilTheAllowanceIsSpent) {
  allowance budget = {256 << 10, 0};
  buffer bytes = {&budget, nullptr, 0, 0};
  std::mt19937 random(1);
  std::string expected;
  for (;;) {
    std::string more(random() % 3000, static_cast<char>(random()));
    if (!buffer_append(&bytes, more.data(), more.size())) break;
    expected += more;
    if (random() % 8 == 0) expected.resize(bytes.size -= more.size() / 2);
    ASSERT_LE(budget.used, budget.limit);
  }
  EXPECT_EQ(std::string(static_cast<char *>(bytes.data), bytes.size), expected);
  EXPECT_GT(bytes.size, budget.limit * 3 / 4);
  buffer_release(&bytes);
  EXPECT_EQ(budget.used, 0U);
}

TEST(Buffer, TakesNothingAndRefusesTheAbsurd) {
  allowance budget = {1 << 20, 0};
  buffer bytes = {&budget, nullptr, 0, 0};
  EXPECT_TRUE(buffer_append(&bytes, nullptr, 0));
  EXPECT_EQ(buffer_extend(&bytes, SIZE_MAX), nullptr);
  EXPECT_EQ(bytes.size, 0U);
  buffer_release(&bytes);
}

TEST(Buffer, IsUsableAfterRelease) {
  allowance budget = {1 << 20, 0};
  buffer bytes = {&budget, nullptr, 0, 0};
  ASSERT_TRUE(buffer_append(&bytes, "old", 3));
  buffer_release(&bytes);
  ASSERT_TRUE(buffer_append(&bytes, "new", 4));
  EXPECT_STREQ(static_cast<char *>(bytes.data), "new");
  buffer_release(&bytes);
}

}  // namespace
