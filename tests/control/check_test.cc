#include <filesystem>

#include "tests/control/running_jvm.h"
#include "tests/jvm/harness/confine.h"

namespace {

class Check : public JdkTest {};
ON_EVERY_JDK(Check);

TEST_P(Check, SaysWhatWouldWorkAndLeavesNothing) {
  std::string here = scratch_folder();
  Outcome outcome = run(Command{
      .arguments = {dunlin_path(), "check", "--json", "--cpu", "5ms", "--out", "a/b"},
      .environment = {"JAVA_HOME=" + java_path(jdk()).substr(0, java_path(jdk()).rfind("/bin")),
                      "TMPDIR=" + here},
      .folder = here});
  ASSERT_EQ(outcome.status, 0) << outcome;
  Json result(outcome.out);
  EXPECT_EQ(result["java"].text(), java_path(jdk()));
  EXPECT_EQ(result["sources"]["cpu"]["interval"].number(), 5e6);
  EXPECT_EQ(result["walker"].text(), "dunlin");
  if (jdk() == 8) {
    EXPECT_TRUE(result["notes"]["alloc"].text().contains("JDK 11"));
  } else {
    EXPECT_EQ(result["sources"]["alloc"]["interval"].number(), 512 << 10);
  }
  EXPECT_TRUE(std::filesystem::is_empty(here));
}

TEST(Checking, ShowsTheEngineThatIsLeftWithoutPerf) {
  Outcome outcome = run(Command{.arguments = {dunlin_path(), "check", "--java", java_path(25)},
                                .before_exec = forbid_perf});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(outcome.out.contains("engine  timer\n")) << outcome;
}

TEST(Checking, TriesItsOwnOptionsWhereTheAgentIsRolledOutAlready) {
  Recording recording;
  Outcome outcome =
      run(Command{.arguments = {dunlin_path(), "check", "--cpu", "3ms", "--java", java_path(25)},
                  .environment = {"JAVA_TOOL_OPTIONS=" + agent_flag(recording)}});
  EXPECT_TRUE(outcome.out.contains("every 3ms")) << outcome;
  EXPECT_FALSE(std::filesystem::exists(recording.folder));
}

TEST(Checking, FailsWithTheCause) {
  for (const auto &[words, cause] : std::vector<std::pair<Strings, std::string>>{
           {{"check", "--java", java_path(8), "--alloc", "1m"}, "alloc would not be recorded"},
           {{"check", "--java", java_path(25), "--out", "/dev/null/rec"}, "Not a directory"},
           {{"check", "--java", "/no/such/java"}, "cannot run /no/such/java"},
           {{"check", "--java", "true"}, "nothing was recorded"},
           {{"check", "--", java_path(25), "-XX:+NoSuchFlag"}, "Unrecognized VM option"},
       }) {
    Outcome outcome = dunlin(words);
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_TRUE(outcome.out.contains(cause)) << outcome;
  }
  EXPECT_TRUE(refuses(dunlin({"check", "--budget", "90%"}), "try --budget 50%", 2));
}

}  // namespace
