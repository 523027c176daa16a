#include <gtest/gtest.h>

extern "C" {
#include "tools/dunlin/attach/answer.h"
}

namespace {

TEST(Answer, KnowsSuccessInTheWordsOfEveryJdk) {
  EXPECT_EQ(answer_complaint("0\n0\n"), nullptr);
  EXPECT_EQ(answer_complaint("0\nreturn code: 0\n"), nullptr);
}

TEST(Answer, TakesAnythingElseForAFailure) {
  EXPECT_STREQ(answer_complaint(""), "");
  EXPECT_STREQ(answer_complaint("-1\n"), "");
  EXPECT_STREQ(answer_complaint("0\n"), "");
  EXPECT_STREQ(answer_complaint("0\n-1\n"), "-1\n");
  EXPECT_STREQ(answer_complaint("0\nreturn code: -1\n"), "return code: -1\n");
  EXPECT_STREQ(answer_complaint("0\n/a.so was not loaded.\n"), "/a.so was not loaded.\n");
}

}  // namespace
