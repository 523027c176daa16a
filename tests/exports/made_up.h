// What the made-up recordings of all exports have in common.
#ifndef DUNLIN_TESTS_EXPORTS_MADE_UP_H
#define DUNLIN_TESTS_EXPORTS_MADE_UP_H

#include "tests/command/fixture.h"

inline std::map<std::string, std::string> Waiting(std::map<std::string, std::string> more = {}) {
  more.insert({{"wall.interval_ns", std::to_string(kInterval)},
               {"lock.enabled", "1"},
               {"span.enabled", "1"},
               {"gc.enabled", "1"}});
  return more;
}

// The right-to-left override is spelled in pieces so that linters do not take it for a trick.
inline std::string Odd() {
  using namespace std::string_literals;
  return "漢𝒳;\"\n\x1b[2J\0\xe2"s + "\x80\xae</script>";
}

#endif
