// Options, folders, and finding Dunlin.
#include <filesystem>
#include <regex>

#include "tests/jmh/jmh.h"

namespace {

namespace fs = std::filesystem;

class Usage : public JmhTest {
 protected:
  void expect_refusal(const std::string &options, const std::string &message) const {
    Outcome outcome = jmh("split -prof", {"dunlin:" + options});
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_TRUE(outcome.err.contains(message)) << outcome;
    EXPECT_FALSE(outcome.out.contains("# Benchmark")) << outcome;
  }
};
ON_EVERY_JDK(Usage);

TEST_P(Usage, IsListedAndLeavesNothing) {
  Outcome outcome = jmh("-lprof");
  size_t listed = outcome.out.find("dunlin.jmh.DunlinProfiler: Dunlin");
  EXPECT_LT(listed, outcome.out.find("Unsupported")) << outcome;
  EXPECT_EQ(folders("."), Strings{});
}

TEST_P(Usage, RefusesBadOptionsBeforeAnyBenchmark) {
  write_file(folder_ + "/file", "");
  expect_refusal("help", "\n  cpu=INTERVAL|off ");
  expect_refusal("onerror=continue;cpu=5", "try cpu=5ms");
  expect_refusal("aloc=off", "unknown option 'aloc'");
  expect_refusal("dir=", "dir needs a folder");
  expect_refusal("dir=file/below", "file is not a writable folder");
  expect_refusal("home=file", "home=file has no bin/dunlin");
}

TEST_P(Usage, PassesOptionsOnAsTyped) {
  Outcome outcome = jmh("split -prof", {"dunlin: Dir = a b%p ; CPU=2ms,alloc=off;;share=group;"
                                        "service=x, \"y\\;time=Known.m(Ljava/lang/String;I)V"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  Recording recording = only_recording("a b%p");
  EXPECT_EQ(recording.property("cpu.interval_ns"), "2000000");
  EXPECT_EQ(recording.property("service"), "x, \"y\\");
  EXPECT_TRUE(recording.property("time.patterns").contains("String"));
  EXPECT_EQ(fs::status(recording.folder).permissions(), fs::perms(0750));
}

TEST_P(Usage, GivesEachParameterModeAndRerunItsOwnFolder) {
  std::string long_text(300, 'x');
  Outcome outcome =
      jmh("withText -f 0 -r 10ms -prof dunlin -p",
          {"text=../../up,.._.._up,a/b,a b,$(x)'@1..2," + long_text + "1," + long_text + "2"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(folders("."), Strings{"dunlin-jmh"});
  EXPECT_EQ(folders().size(), 7U);
  for (const std::string &name : folders()) {
    EXPECT_TRUE(std::regex_match(name, std::regex("[A-Za-z0-9._=-]+"))) << name;
    EXPECT_FALSE(name.contains("-run") || name.contains("..")) << name;
  }

  ASSERT_EQ(jmh("withText -f 0 -r 10ms -bm thrpt,avgt -prof dunlin:dir=again").status, 0);
  std::string first = "known.Known.withText-AverageTime-text=plain";
  Strings files = files_in(folder_ + "/again/" + first);
  ASSERT_EQ(jmh("withText -f 0 -r 10ms -bm avgt -prof dunlin:dir=again").status, 0);
  EXPECT_EQ(folders("again"),
            (Strings{first, first + "-run2", "known.Known.withText-Throughput-text=plain"}));
  EXPECT_EQ(files_in(folder_ + "/again/" + first), files);
}

TEST_P(Usage, FindsDunlinFromAJarThatIsElsewhere) {
  fs::copy_file(jar_, folder_ + "/benchmarks.jar");
  jar_ = folder_ + "/benchmarks.jar";
  expect_refusal("", "cannot find the command and the agent");
  expect_refusal("help;home=" + installed(), "The agent's options");
  environment_ = {"PATH=/nowhere", "DUNLIN_HOME=" + installed()};
  expect_refusal("help", "The agent's options");

  std::string links = scratch_folder();
  fs::create_symlink(installed() + "/bin/dunlin", links + "/dunlin");
  environment_ = {"PATH=/nowhere:" + links, "DUNLIN_HOME="};
  Outcome outcome = jmh("split -prof dunlin:cpu=1ms");
  EXPECT_TRUE(outcome.out.contains("%  known.Known.heavy")) << outcome;
}

}  // namespace
