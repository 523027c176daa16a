#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdint>

extern "C" {
#include "agent/base/allowance.h"
}

namespace {

const size_t kPage = getpagesize();

TEST(Allowance, ChargesWholePagesAndRefundsThem) {
  allowance budget = {4 * kPage, 0};
  void *memory = allowance_resize(&budget, nullptr, 0, 1);
  EXPECT_EQ(budget.used, kPage);
  memory = allowance_resize(&budget, memory, 1, kPage + 1);
  EXPECT_EQ(budget.used, 2 * kPage);
  memory = allowance_resize(&budget, memory, kPage + 1, kPage);
  EXPECT_EQ(budget.used, kPage);
  allowance_free(&budget, memory, kPage);
  allowance_free(&budget, nullptr, 0);
  EXPECT_EQ(budget.used, 0U);
}

TEST(Allowance, GrowingKeepsContentsAndZeroesNewPages) {
  allowance budget = {4 * kPage, 0};
  auto *memory = static_cast<char *>(allowance_resize(&budget, nullptr, 0, kPage));
  memset(memory, 'x', kPage);
  memory = static_cast<char *>(allowance_resize(&budget, memory, kPage, 4 * kPage));
  ASSERT_NE(memory, nullptr);
  EXPECT_EQ(std::string(memory, 4 * kPage), std::string(kPage, 'x') + std::string(3 * kPage, 0));
  allowance_free(&budget, memory, 4 * kPage);
}

TEST(Allowance, RefusalLeavesTheOldMemory) {
  allowance budget = {2 * kPage, 0};
  auto *memory = static_cast<char *>(allowance_resize(&budget, nullptr, 0, kPage));
  memory[0] = 'x';
  EXPECT_EQ(allowance_resize(&budget, memory, kPage, 2 * kPage + 1), nullptr);
  EXPECT_EQ(allowance_resize(&budget, memory, kPage, SIZE_MAX), nullptr);
  EXPECT_EQ(memory[0], 'x');
  EXPECT_EQ(budget.used, kPage);
  allowance_free(&budget, memory, kPage);
}

TEST(Allowance, WhatTheKernelRefusesIsNotCharged) {
  allowance budget = {SIZE_MAX, 0};
  EXPECT_EQ(allowance_resize(&budget, nullptr, 0, SIZE_MAX / 4), nullptr);
  EXPECT_EQ(budget.used, 0U);
}

}  // namespace
