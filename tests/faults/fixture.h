// A JVM that runs programs/Trials.java, which a test leads step by step into a fault and out again.
#ifndef DUNLIN_TESTS_FAULTS_FIXTURE_H
#define DUNLIN_TESTS_FAULTS_FIXTURE_H

#include <memory>

#include "tests/jvm/harness/json.h"
#include "tests/jvm/harness/jvm.h"

// The fields that `Launch` also has mean the same.
struct Trial {
  std::string options = {};
  Strings flags = {};
  Strings program = {"Trials"};
  Strings environment = {};
  std::function<void()> before_exec = {};
  Strings wrapper = {};  // a command that runs the JVM
  std::string agent = agent_path();
};

// A step that was taken.
struct Step {
  std::string thread;
  double cpu_ns;
};

class FaultTest : public JdkTest {
 protected:
  // Records into `recording_`.
  Command command_for(const Trial &trial) const;
  // Ends the one before, if any, and records into a new folder.
  void start(const Trial &trial);
  Step step(const std::string &action, int number = 0);
  double fact(const std::string &name) const;
  // Expects the status 0. The outcome is then in `recording_.jvm`.
  void finish();

  // The one JVM in `dunlin info`.
  Json info() const;
  // Until a flush has put most of the step on disk.
  void await_recorded(const Step &step) const;
  void await_warning() const;
  // The thread has its CPU time, and most of it has stacks.
  void expect_sampled(const Step &step) const;
  void expect_one_warning(const std::string &text) const;
  void expect_no_warning() const;

  Recording recording_;
  std::unique_ptr<Process> jvm_;

 private:
  int steps_ = 0;
};

// The ends of the JDKs under test, for faults in which the JDK plays no part.
std::vector<int> oldest_and_newest_jdk(int oldest);

#define ON_END_JDKS_FROM(oldest, suite)                 \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(suite); \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(oldest_and_newest_jdk(oldest)), jdk_name)
#define ON_END_JDKS(suite) ON_END_JDKS_FROM(8, suite)
// For the slow ones.
#define ON_NEWEST_JDK(suite) \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(jdks().back()), jdk_name)

#endif
