// A test that is written for several JDKs takes just one of them, in turn, so that the whole suite
// stays quick. It takes all at full size, and when JDKs or tests are chosen by hand.
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "tests/jvm/harness/process.h"

namespace {

std::map<std::string, Strings> runs_by_test() {
  std::map<std::string, Strings> runs;
  const testing::UnitTest &all = *testing::UnitTest::GetInstance();
  for (int i = 0; i < all.total_test_suite_count(); i++) {
    const testing::TestSuite &suite = *all.GetTestSuite(i);
    for (int j = 0; j < suite.total_test_count(); j++) {
      std::string name = std::string(suite.name()) + "." + suite.GetTestInfo(j)->name();
      size_t jdk = name.rfind("/Jdk");
      bool ends_in_jdk = jdk != std::string::npos &&
                         name.find_first_not_of("0123456789", jdk + 4) == std::string::npos;
      runs[ends_in_jdk ? name.substr(0, jdk) : name].push_back(name);
    }
  }
  return runs;
}

std::string one_jdk_each() {
  std::map<std::string, Strings> runs = runs_by_test();
  std::string filter;
  size_t turn = runs.size();
  for (const auto &[test, names] : runs) filter += names[turn++ % names.size()] + ":";
  return filter;
}

}  // namespace

int main(int count, char **arguments) {
  testing::InitGoogleTest(&count, arguments);
  bool takes_all =
      sized(0, 1) != 0 || getenv("DUNLIN_JDKS") != nullptr || GTEST_FLAG_GET(filter) != "*";
  if (!takes_all) GTEST_FLAG_SET(filter, one_jdk_each());
  return RUN_ALL_TESTS();
}
