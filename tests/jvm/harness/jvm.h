// Runs a Java program under the agent and reads its recording through the command.
//
//   class Sleeping : public JdkTest {};
//   ON_EVERY_JDK(Sleeping);
//
//   TEST_P(Sleeping, CostsNoCpu) {
//     Recording recording = profile({.options = "cpu=1ms", .program = {"Sleeper", "100"}});
//     EXPECT_EQ(recording.cpu_samples().under("Sleeper.nap").total(), 0);
//   }
#ifndef DUNLIN_TESTS_JVM_HARNESS_JVM_H
#define DUNLIN_TESTS_JVM_HARNESS_JVM_H

#include <gtest/gtest.h>

#include "tests/jvm/harness/process.h"
#include "tests/jvm/harness/profile.h"

std::string agent_path();
std::string dunlin_path();
std::string java_path(int jdk);
std::string pprof_path();

// The JDKs under test from `oldest` on. DUNLIN_JDKS=8,25 narrows them while working on a test.
std::vector<int> jdks(int oldest = 8);

struct Launch {
  std::string options = {};  // the agent's, apart from `out`
  Strings flags = {};        // the JVM's
  Strings program;           // the main class and its arguments
  Strings environment = {};
  std::function<void()> before_exec = {};
  // Also tells where native libraries are: its folder is the `java.library.path`.
  std::string jar = "tests/jvm/programs/test_programs.jar";
  std::string agent = agent_path();  // empty for none
};

// Each question runs `dunlin`, and throws when that fails.
struct Recording {
  std::string folder = scratch_folder() + "/recording";
  Outcome jvm = {};

  // `dunlin COMMAND FOLDER ARGUMENT...`
  std::string ask(const std::string &command, const Strings &arguments = {}) const;
  Profile collapsed(const Strings &selectors) const;
  // Of the threads whose names match the pattern.
  Profile cpu_samples(const std::string &threads = "*") const;
  Profile cpu_ns(const std::string &threads = "*") const;
  // A hypervisor can stop a core for a tenth of a second, and the kernel may then add that to the
  // clock of the thread on it, where no sample sees it. This is the most of the threads' time that
  // can have gone so: 0 unless the machine reports stolen time, and never over two thirds.
  double stalled_ns(const std::string &threads = "*") const;
  Profile allocated_bytes() const;
  // What `dunlin info` says about the one JVM in the recording.
  std::string property(const std::string &name) const;
  double counter(const std::string &name) const;
};

class JdkTest : public testing::TestWithParam<int> {
 protected:
  int jdk() const;
  Command command(const Launch &launch, const Recording &recording) const;
  // Runs the program to its end. Throws unless it exits with 0.
  Recording profile(const Launch &launch) const;
  // The agent's warnings, without the one that JDK 8 always gets about allocations.
  Strings warnings(const Outcome &outcome) const;
};

// Has the Steps program take a step. Returns the CPU clock of the thread that took it.
double take_step(const Process &jvm, const std::string &action, const std::string &thread,
                 int milliseconds);

std::string jdk_name(const testing::TestParamInfo<int> &info);

#define ON_JDKS_FROM(oldest, suite)                     \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(suite); \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(jdks(oldest)), jdk_name)
#define ON_EVERY_JDK(suite) ON_JDKS_FROM(8, suite)

#define EXPECT_WITHIN_PERCENT(actual, expected, percent) \
  EXPECT_NEAR(actual, expected, (expected) * (percent) / 100)

// For the samples of a method against the clock of its thread, of which they may lack `stalled`.
#define EXPECT_SAMPLED_WITHIN_PERCENT(sampled, clock, percent, stalled) \
  EXPECT_PRED4(is_sampled_within_percent, sampled, clock, percent, stalled)
bool is_sampled_within_percent(double sampled, double clock, double percent, double stalled);

#endif
