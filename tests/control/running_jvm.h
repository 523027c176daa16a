// A JVM that runs the Server program, for the commands to work on.
#ifndef DUNLIN_TESTS_CONTROL_RUNNING_JVM_H
#define DUNLIN_TESTS_CONTROL_RUNNING_JVM_H

#include "tests/jvm/harness/json.h"
#include "tests/jvm/harness/jvm.h"

// `dunlin WORD...`, in a new folder unless one is given.
Outcome dunlin(const Strings &words, const std::string &folder = "");

// Succeeds when the command exits with `status` and its error has `text` in it.
testing::AssertionResult refuses(const Outcome &outcome, const std::string &text, int status = 1);

std::string agent_flag(const Recording &recording, const std::string &options = "");

struct Start {
  int jdk = jdks().back();
  Strings flags = {};
  Strings environment = {};
  Strings wrapper = {};    // what starts the shell
  std::string setup = {};  // runs in the shell, and may change $java, $jar and $prefix
  bool await_ready = true;
  // Another program that obeys as Server does.
  std::string class_path = runfile("tests/control/server.jar");
  std::string main_class = "Server";
};

class RunningJvm {
 public:
  explicit RunningJvm(const Start &start = {});
  ~RunningJvm();

  // `dunlin COMMAND PID FLAG...`. The first throws unless it succeeds.
  Outcome control(const std::string &command, const Strings &flags = {}) const;
  Outcome attempt(const std::string &command, const Strings &flags = {}) const;
  Json status() const;
  std::string state() const;

  // Returns its answer, which for Server is the CPU time that it took.
  double obey(const std::string &action, int amount);

  // The names in a folder below /proc/PID, sorted.
  Strings entries(const std::string &folder) const;

  // Ends it. Succeeds when it still obeyed, exited with 0, and never printed a thread dump.
  testing::AssertionResult is_unharmed();

  Process process;
  std::string pid;

 private:
  int orders_ = 0;
};

#endif
