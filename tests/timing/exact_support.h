// Runs a program of exact_programs with its methods timed, and reads what was counted.
#ifndef DUNLIN_TESTS_TIMING_EXACT_SUPPORT_H
#define DUNLIN_TESTS_TIMING_EXACT_SUPPORT_H

#include <map>

#include "tests/jvm/harness/json.h"
#include "tests/jvm/harness/jvm.h"

// From a context, such as "main;Child.<init>", or from a method, to its value.
using Values = std::map<std::string, double>;

// Times the main class and those inside it, except where a name has "Untimed" in it.
Launch timed(const Strings &program, const std::string &options = "", const Strings &flags = {});

// Names leave out the main class.
struct Timing {
  Recording recording;
  std::string main_class;

  // `value` is calls, ns or cpu-ns. Contexts with none are left out.
  Values contexts(const std::string &value, const Strings &selectors = {}) const;
  // The flat report's rows, by name.
  std::map<std::string, Json> methods(const Strings &selectors = {}) const;
  Values calls_per_method() const;
  // The calls that began, less those in the method's histogram. Without the methods that have none.
  Values calls_not_ended() const;
  // The `timing` of `dunlin info`.
  Json info() const;
  double fact(const std::string &name) const;

  // Whether `ns` lies between the facts NAME.inside and NAME.outside, which the program measured
  // within the calls and around them. That holds however busy the machine is.
  testing::AssertionResult agrees(const std::string &name, double ns, double percent = 1) const;
};

class TimingTest : public JdkTest {
 protected:
  // Runs the program to its end, and expects no warning.
  Timing time(const Strings &program, const std::string &options = "",
              const Strings &flags = {}) const;
};

#endif
