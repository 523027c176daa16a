#include <fnmatch.h>
#include <gtest/gtest.h>

#include <random>

extern "C" {
#include "tools/dunlin/query/pattern.h"
}

namespace {

TEST(Pattern, OnlyTheStarIsSpecial) {
  EXPECT_TRUE(pattern_matches("byte[]", text_of("byte[]")));
  EXPECT_TRUE(pattern_matches("a*z", {"a.\0.z", 5}));
  EXPECT_FALSE(pattern_matches("a?", text_of("ab")));
  EXPECT_FALSE(pattern_matches("a", {"a\0", 2}));
}

TEST(Pattern, AgreesWithFnmatch) {
  std::mt19937 random(1);
  auto word = [&](std::string_view letters) {
    std::string result(random() % 7, ' ');
    for (char &c : result) c = letters[random() % letters.size()];
    return result;
  };
  for (int i = 0; i < 20'000; i++) {
    std::string pattern = word("ab*"), name = word("ab");
    ASSERT_EQ(pattern_matches(pattern.c_str(), text_of(name.c_str())),
              fnmatch(pattern.c_str(), name.c_str(), 0) == 0)
        << pattern << " on " << name;
  }
}

}  // namespace
