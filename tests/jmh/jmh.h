// Runs real JMH on the benchmarks in known/, with an installed copy of Dunlin.
#ifndef DUNLIN_TESTS_JMH_JMH_H
#define DUNLIN_TESTS_JMH_JMH_H

#include "tests/jvm/harness/jvm.h"

// Laid out as `tools/dev install` does it, with a space in its path.
std::string installed();

class JmhTest : public JdkTest {
 protected:
  // `arguments` is split at spaces, and `more` is not. Unless they say otherwise, there is one
  // fork with one short measured iteration and no warm-up.
  Outcome jmh(const std::string &arguments, const Strings &more = {}) const;
  // The names of the folders in `dir`, sorted.
  Strings folders(const std::string &dir = "dunlin-jmh") const;
  // Throws unless there is exactly one.
  Recording only_recording(const std::string &dir = "dunlin-jmh") const;

  std::string folder_ = scratch_folder();  // the working folder
  std::string temporary_ = scratch_folder();
  std::string jar_ = installed() + "/share/java/dunlin-jmh.jar";
  Strings environment_ = {"PATH=/nowhere", "DUNLIN_HOME="};
};

#endif
