#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "tests/jvm/harness/json.h"
#include "tests/jvm/harness/jvm.h"

using testing::HasSubstr;

namespace {

class Overhead : public JdkTest {
 protected:
  Strings Java(const std::string &job) const {
    return {java_path(jdk()),
            "-XX:-UsePerfData",
            "-Xmx64m",
            "-cp",
            runfile("tests/overhead/jobs.jar"),
            "Job",
            job,
            pid_file_};
  }

  Command Measuring(const Strings &flags, const Strings &command) const {
    Strings words = {dunlin_path(), "overhead"};
    words.insert(words.end(), flags.begin(), flags.end());
    words.push_back("--");
    words.insert(words.end(), command.begin(), command.end());
    return {.arguments = words, .environment = {"TMPDIR=" + temporary_}};
  }

  // A slow machine gets more time.
  Outcome Measure(Strings flags, const Strings &command) const {
    flags.insert(flags.end(), {"--duration", ""});
    Outcome outcome;
    for (const char *duration : {"3s", "12s", "48s"}) {
      flags.back() = duration;
      outcome = run(Measuring(flags, command));
      if (!outcome.err.contains("longer --duration") && !outcome.err.contains("no call of")) break;
    }
    EXPECT_EQ(outcome.status, 0) << outcome;
    ExpectNothingLeft();
    return outcome;
  }

  void ExpectNothingLeft() const {
    EXPECT_TRUE(std::filesystem::is_empty(temporary_));
    EXPECT_FALSE(std::filesystem::exists("/proc/" + read_file(pid_file_)));
  }

  std::string temporary_ = scratch_folder();
  std::string pid_file_ = scratch_folder() + "/pid";
};
ON_EVERY_JDK(Overhead);

void ExpectInterval(const Json &change) {
  EXPECT_LT(change["low"].number(), change["estimate"].number());
  EXPECT_LT(change["estimate"].number(), change["high"].number());
  EXPECT_NEAR(change["estimate"].number(),
              100 * (change["on"].number() / change["off"].number() - 1),
              0.01 + std::abs(change["estimate"].number()) / 1000);
}

// The JVM is the script's second, and outlives it.
TEST_P(Overhead, MeasuresAJvmBehindAScriptAndEndsIt) {
  Strings script = {"sh", "-c", "\"$1\" -version; \"$@\" &", "sh"};
  for (const std::string &word : Java("steady")) script.push_back(word);
  Outcome outcome = Measure({"--progress", "Job.step", "--json"}, script);
  Json found(outcome.out);
  EXPECT_EQ(found["method"].text(), "windows");
  for (const char *key : {"slowdown_percent", "mean_percent", "cpu_percent"})
    ExpectInterval(found[key]);
  // One thread makes the calls, so they cannot take more than all the time.
  EXPECT_LE(found["mean_percent"]["off"].number(),
            1.05 * found["slowdown_percent"]["off"].number());
  EXPECT_GT(found["agent"]["cpu_percent"].number(), 0);
  EXPECT_GT(found["agent"]["memory_bytes"].number(), 1 << 18);
  EXPECT_THAT(found["unseen"][0].text(), HasSubstr("merely being loaded"));
  EXPECT_THAT(outcome.err, HasSubstr("the job has begun"));
  EXPECT_THAT(outcome.err, HasSubstr(" s: "));
}

// Two probes are some tens of times the work of the method.
TEST_P(Overhead, FindsTheCostOfTimingATinyMethod) {
  Json found(
      Measure({"--progress", "Job.step", "--time", "Job.tiny", "--window", "100ms", "--json"},
              Java("steady"))
          .out);
  EXPECT_GT(found["cpu_percent"]["estimate"].number(), 50);
  EXPECT_GT(found["slowdown_percent"]["estimate"].number(), 0);
}

TEST_P(Overhead, SaysWhatAPacedProgramCannotShow) {
  Outcome outcome =
      Measure({"--progress", "Job.nap", "--wall", "20ms", "--window", "50ms"}, Java("paced"));
  EXPECT_THAT(outcome.out,
              testing::ContainsRegex("Slowdown: [-+][0-9.]+% \\(.* to .*\\), with 95%"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("Mean call .* ms to .* ms"));
  EXPECT_THAT(outcome.out, HasSubstr("at a set pace"));
}

TEST_P(Overhead, StopsWhenTheProgramEndsOrItIsInterrupted) {
  Outcome ended =
      run(Measuring({"--progress", "Job.step", "--warmup", "0s", "-d", "1h"}, Java("brief")));
  EXPECT_THAT(ended.status == 0 ? ended.out : ended.err,
              HasSubstr(ended.status == 0 ? "The JVM ended after" : "ended with status 0 after"));
  Process measuring(Measuring({"--progress", "Job.step", "-d", "1h"}, Java("steady")));
  ASSERT_TRUE(eventually([&] { return measuring.so_far().err.contains("the job has begun"); }));
  measuring.signal(SIGTERM);
  EXPECT_EQ(measuring.finish().status, 128 + SIGTERM);
  ExpectNothingLeft();
}

TEST_P(Overhead, InterleavesWholeRunsWithAPeer) {
  std::string order = scratch_folder() + "/order";
  Strings script = {"sh", "-c", R"(case $JAVA_TOOL_OPTIONS in
      *libdunlin*) echo dunlin >>"$0"; exec "$@" ;;
      -Dpeer=slow) echo peer >>"$0"; sleep 0.2 ;;
      '') echo none >>"$0" ;;
    esac)",
                    order};
  for (const std::string &word : Java("empty")) script.push_back(word);
  Json found(Measure({"--vs", "-Dpeer=slow", "--json"}, script).out);
  EXPECT_EQ(found["method"].text(), "runs");
  ExpectInterval(found["slowdown_percent"]);
  EXPECT_GT(found["memory_percent"]["on"].number(), 2 * found["memory_percent"]["off"].number());
  EXPECT_EQ(found["vs"][0]["flags"].text(), "-Dpeer=slow");
  EXPECT_GE(found["vs"][0]["slowdown_percent"]["on"].number(), 0.2e9);
  EXPECT_GT(found["agent"]["memory_bytes"].number(), 1 << 18);
  Strings runs = split(read_file(order), '\n');
  for (const char *name : {"none", "dunlin", "peer"}) {
    EXPECT_GE(std::ranges::count(runs, name), found["pairs"].number()) << name;
  }
}

TEST_P(Overhead, NamesWhatIsWrong) {
  const struct {
    Strings flags, command;
    int status;
    std::string message;
  } cases[] = {
      {{"--progress", "Job.stop", "-d", "1s"},
       Java("steady"),
       1,
       "no call of the --progress method"},
      {{"--progress", "Job.step"}, {"false"}, 1, "false ended with status 1"},
      {{"-d", "1s"}, {"sleep", "100"}, 1, "--progress METHOD for a program that goes on"},
      {{}, {"true"}, 1, "true started no JVM"},
      {{}, {"sh", "-c", "echo it broke; exit 3"}, 1, "it broke"},
      {{}, {"no-such-program"}, 1, "cannot run no-such-program"},
      {{"--progress", "A.b", "--vs", "-Dx"}, {"true"}, 2, "--vs needs whole runs"},
      {{"--vs", "jfr"}, {"true"}, 2, "expected flags of the JVM"},
      {{"--window", "1s"}, {"true"}, 2, "need --progress"},
      {{"--duration", "60"}, {"true"}, 2, "without a unit"},
      {{"--cpu", "often"}, {"true"}, 2, "often"},
  };
  for (const auto &each : cases) {
    Outcome outcome = run(Measuring(each.flags, each.command));
    EXPECT_EQ(outcome.status, each.status) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(each.message));
    EXPECT_EQ(outcome.out, "");
    EXPECT_TRUE(std::filesystem::is_empty(temporary_));
  }
}

}  // namespace
