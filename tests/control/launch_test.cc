#include <gtest/gtest.h>

#include <algorithm>
#include <map>

extern "C" {
#include "tools/dunlin/live/launch.h"
}

namespace {

builder ReadFile(const void *, const char *path) {
  static const std::map<std::string, std::string> files = {
      {"arguments",
       "# -XX:-DisableAttachMechanism\n-cp \"a b\"\r\n-XX:VMOptionsFile=options\nMain"},
      {"options", "-Xmx1g '-XX:+DisableAttachMechanism'"},
      {"flags", "+DisableAttachMechanism\n"},
      {"commented", "-Xmx1g # -XX:+DisableAttachMechanism\n"},
  };
  builder content = {};
  if (files.contains(path)) builder_add_string(&content, files.at(path).c_str());
  return content;
}

// `|` separates the words.
launch Parse(std::string arguments, std::string environment = "", bool is_jdk_8 = false) {
  for (std::string *words : {&arguments, &environment})
    std::ranges::replace(*words += '|', '|', '\0');
  launch_input input = {{arguments.data(), arguments.size()},
                        {environment.data(), environment.size()},
                        is_jdk_8,
                        ReadFile,
                        nullptr};
  launch parsed;
  launch_parse(&parsed, &input);
  return parsed;
}

const std::string kOff = "-XX:+DisableAttachMechanism";
const std::string kOn = "-XX:-DisableAttachMechanism";

TEST(Launch, NamesTheProgramWithoutItsArguments) {
  EXPECT_STREQ(Parse("/jdk/bin/java|-cp|lib|-Xmx1g|shop.Main|secret").program, "shop.Main");
  EXPECT_STREQ(Parse("java|--add-opens|a/b=c|-jar|my app.jar|x").program, "my app.jar");
  EXPECT_STREQ(Parse("java|-p|mods|-m|shop/shop.Main").program, "shop/shop.Main");
  EXPECT_STREQ(Parse("java|--module=shop").program, "shop");
  EXPECT_STREQ(Parse("java|@arguments|secret").program, "Main");
  EXPECT_STREQ(Parse("/jdk/bin/javac|A.java").program, "javac");
  EXPECT_STREQ(Parse("").program, "");
}

TEST(Launch, FindsTheFlagInEverySource) {
  EXPECT_TRUE(Parse("java|" + kOff + "|Main").attach_disabled);
  EXPECT_TRUE(Parse("javac|A.java|-J" + kOff).attach_disabled);
  EXPECT_TRUE(Parse("java|@arguments").attach_disabled);
  EXPECT_TRUE(Parse("java|-XX:Flags=flags|Main").attach_disabled);
  for (std::string name : {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}) {
    EXPECT_TRUE(Parse("java|Main", "A=b|" + name.append("=-Xmx1g  ").append(kOff)).attach_disabled);
  }
}

TEST(Launch, IgnoresWhatTheJvmWould) {
  EXPECT_FALSE(Parse("java|Main|" + kOff + "|@arguments").attach_disabled);
  EXPECT_FALSE(Parse("java|@commented|@missing|Main").attach_disabled);
  EXPECT_FALSE(Parse("java|Main", "JDK_JAVA_OPTIONS=" + kOff, true).attach_disabled);
  EXPECT_FALSE(Parse("java|Main", "MY_JAVA_OPTIONS=" + kOff).attach_disabled);
}

TEST(Launch, FollowsTheJvmsPrecedence) {
  EXPECT_FALSE(Parse("java|" + kOn + "|Main", "JAVA_TOOL_OPTIONS=" + kOff).attach_disabled);
  EXPECT_TRUE(Parse("java|" + kOn + "|Main", "_JAVA_OPTIONS=" + kOff).attach_disabled);
  EXPECT_FALSE(Parse("java|" + kOn + "|-XX:Flags=flags|Main").attach_disabled);
}

}  // namespace
