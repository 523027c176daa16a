#include <gtest/gtest.h>

#include <string>

extern "C" {
#include "agent/spans/name_table.h"
}

namespace {

TEST(NameTable, CutsBetweenCharactersAndFoldsPastItsLimit) {
  static name_table table;
  ASSERT_TRUE(name_table_init(&table, 100));
  auto add = [](const std::string &key, const std::string &value) {
    return name_table_add(&table, {text_of(key.c_str()), text_of(value.c_str())});
  };
  std::string start(SPAN_TEXT_BYTES - 4, 'a'), wide = start + "\xed\xa0\xbd\xed\xb8\x80";
  EXPECT_EQ(add(wide, wide), add(start, start));
  for (uint32_t i = 1; i < 300; i++) {
    std::string text = std::to_string(i) + wide;
    ASSERT_EQ(add("k" + text, text), i < 100 ? SPAN_OVERFLOW + 1 + i : uint32_t{SPAN_OVERFLOW});
  }
  name_pair pair;
  ASSERT_TRUE(name_table_read(&table, add(start, start), &pair));
  EXPECT_EQ(std::string(pair.value.bytes, pair.value.size), start);
  EXPECT_FALSE(name_table_read(&table, SPAN_OVERFLOW, &pair) ||
               name_table_read(&table, 102, &pair));
}

}  // namespace
