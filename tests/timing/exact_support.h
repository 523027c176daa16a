// Runs programs of exact_programs with their methods timed, and reads what was counted.
#ifndef DUNLIN_TESTS_TIMING_EXACT_SUPPORT_H
#define DUNLIN_TESTS_TIMING_EXACT_SUPPORT_H

#include <map>

#include "tests/jvm/harness/json.h"
#include "tests/jvm/harness/jvm.h"

// From a context, such as "main;Child.<init>", or from a method, to its value.
using Values = std::map<std::string, double>;

// Runs the programs, such as "Exits 100", in turn, each on a thread of that name. Times their main
// classes and those inside them, except where a name has "Untimed" in it.
Launch timed(const Strings &programs, const std::string &options = "", const Strings &flags = {});

// What was counted in one main class, which names leave out.
struct Timing {
  Recording recording;
  std::string main_class;
  std::string threads = "*";

  Timing of(const std::string &other_class) const;
  // Only the thread that ran this program.
  Timing of_program(const std::string &program) const;
  Timing of_threads(const std::string &pattern) const;

  // `value` is calls, ns or cpu-ns. Contexts with none are left out.
  Values contexts(const std::string &value, const Strings &selectors = {}) const;
  // The flat report's rows, by name.
  std::map<std::string, Json> methods(const Strings &selectors = {}) const;
  // One of a row's `self_values` or `total_values`.
  double self(const std::string &method, const std::string &value = "ns") const;
  double total(const std::string &method, const std::string &value = "ns") const;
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
  // Runs the programs to their end, and expects no warning. The result is about the first.
  Timing time(const Strings &programs, const std::string &options = "",
              const Strings &flags = {}) const;
};

#endif
