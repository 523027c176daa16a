#include <gtest/gtest.h>

#include <string>

extern "C" {
#include "agent/stack/java_names.h"
}

using namespace std::string_literals;

namespace {

std::string spelled(text (*rewrite)(java_name *), const std::string &from_jvm) {
  static java_name name;
  java_name_set(&name, {from_jvm.data(), from_jvm.size()});
  text result = rewrite(&name);
  return {result.bytes, result.size};
}

TEST(JavaNames, ModifiedUtf8BecomesUtf8) {
  EXPECT_EQ(spelled(java_name_as_text, "a\xc0\x80z"), "a\0z"s);
  EXPECT_EQ(spelled(java_name_as_text, "\xed\xa0\x81\xed\xb0\x80"), "𐐀");
  EXPECT_EQ(spelled(java_name_as_text, "計算é"), "計算é");
}

TEST(JavaNames, HiddenClassesReadTheSameInEveryRelease) {
  for (const char *name : {"a/B$$Lambda$14/1283928880", "a/B$$Lambda$14/0x0000000840064c40",
                           "a/B$$Lambda$3", "a/B$$Lambda$14+0x0000000800c03000",
                           "a/B$$Lambda+0x00007f3c64000a08", "a/B$$Lambda.0x800000048"}) {
    EXPECT_EQ(spelled(java_name_as_class, name), "a.B$$Lambda") << name;
  }
}

TEST(JavaNames, OrdinaryClassesKeepTheirDigits) {
  EXPECT_EQ(spelled(java_name_as_class, "a/Outer$1"), "a.Outer$1");
  EXPECT_EQ(spelled(java_name_as_class, "v2/Sha256"), "v2.Sha256");
  EXPECT_EQ(spelled(java_name_as_class, "Hex0xdeadbeef"), "Hex0xdeadbeef");
}

TEST(JavaNames, TypesReadAsInSource) {
  EXPECT_EQ(spelled(java_name_as_type, "[B"), "byte[]");
  EXPECT_EQ(spelled(java_name_as_type, "[[Z"), "boolean[][]");
  EXPECT_EQ(spelled(java_name_as_type, "LB;"), "B");
  EXPECT_EQ(spelled(java_name_as_type, "[Ljava/util/Map$Entry;"), "java.util.Map$Entry[]");
  EXPECT_EQ(spelled(java_name_as_type, "La/B$$Lambda$1.0x0000000800c03000;"), "a.B$$Lambda");
}

}  // namespace
