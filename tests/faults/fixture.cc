#include "tests/faults/fixture.h"

#include <unistd.h>

std::vector<int> oldest_and_newest_jdk(int oldest) {
  std::vector<int> all = jdks(oldest);
  if (all.size() > 2 && !sized(0, 1)) all.erase(all.begin() + 1, all.end() - 1);
  return all;
}

Command FaultTest::command_for(const Trial &trial) const {
  Command java = command({.options = trial.options,
                          .flags = trial.flags,
                          .program = trial.program,
                          .environment = trial.environment,
                          .before_exec = trial.before_exec,
                          .jar = "tests/faults/programs/fault_programs.jar",
                          .agent = trial.agent},
                         recording_);
  java.arguments.insert(java.arguments.begin(), trial.wrapper.begin(), trial.wrapper.end());
  return java;
}

void FaultTest::start(const Trial &trial) {
  recording_ = {};
  jvm_ = std::make_unique<Process>(command_for(trial));
}

Step FaultTest::step(const std::string &action, int number) {
  std::string thread = action + "." + std::to_string(++steps_);
  return {thread, take_step(*jvm_, action, thread, number)};
}

double FaultTest::fact(const std::string &name) const {
  return (jvm_ ? jvm_->so_far() : recording_.jvm).fact(name);
}

void FaultTest::finish() {
  recording_.jvm = jvm_->finish();
  jvm_.reset();
  EXPECT_EQ(recording_.jvm.status, 0) << recording_.jvm;
}

Json FaultTest::info() const {
  return Json(recording_.ask("info", {"--json"}))["jvms"][0];
}

void FaultTest::await_recorded(const Step &step) const {
  auto is_recorded = [&] {
    usleep(100'000);
    Outcome exported = run({dunlin_path(), "export", recording_.folder, "--format", "collapsed",
                            "--value", "ns", "--frames", "1", "--thread", step.thread});
    return Profile::parse(exported.out).total() >= 0.9 * step.cpu_ns;
  };
  EXPECT_TRUE(eventually(is_recorded))
      << step.thread << " never reached the disk" << jvm_->so_far();
}

void FaultTest::await_warning() const {
  EXPECT_TRUE(eventually([&] { return !warnings(jvm_->so_far()).empty(); })) << jvm_->so_far();
}

void FaultTest::expect_sampled(const Step &step) const {
  Profile cpu = recording_.cpu_ns(step.thread);
  EXPECT_WITHIN_PERCENT(cpu.total(), step.cpu_ns, 5) << step.thread << cpu;
  EXPECT_GT(cpu.under("Trials.act").total(),
            0.7 * (step.cpu_ns - recording_.stalled_ns(step.thread)))
      << step.thread << cpu;
}

void FaultTest::expect_one_warning(const std::string &text) const {
  Strings lines = warnings(recording_.jvm);
  EXPECT_TRUE(lines.size() == 1 && lines[0].contains(text)) << text << recording_.jvm;
}

void FaultTest::expect_no_warning() const {
  EXPECT_TRUE(warnings(recording_.jvm).empty()) << recording_.jvm;
}
