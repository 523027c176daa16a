// The rules of docs/options.md for patterns without parameters, written the slow and plain way.
#ifndef DUNLIN_TESTS_SWITCHING_REFERENCE_H
#define DUNLIN_TESTS_SWITCHING_REFERENCE_H

#include <algorithm>
#include <string>
#include <vector>

extern "C" {
#include "agent/timing/selection.h"
}

inline text view(const std::string &string) {
  return {string.data(), string.size()};
}

inline bool plainly_globs(const std::string &pattern, const std::string &subject) {
  std::vector<char> reaches(subject.size() + 1);
  reaches[0] = true;
  for (char c : pattern) {
    if (c == '*') {
      std::fill(std::find(reaches.begin(), reaches.end(), true), reaches.end(), true);
      continue;
    }
    for (size_t i = subject.size(); i > 0; i--) reaches[i] = reaches[i - 1] && subject[i - 1] == c;
    reaches[0] = false;
  }
  return reaches.back() != 0;
}

inline bool plainly_selects(const char *list, std::string holder, const std::string &name) {
  std::string simple = holder.substr(holder.rfind('/') + 1);
  std::replace(holder.begin(), holder.end(), '/', '.');
  bool is_in_jdk = false, is_included = false;
  for (const char *root : {"java.", "javax.", "jdk.", "sun.", "com.sun."}) {
    is_in_jdk |= holder.starts_with(root);
  }
  for (text line; pattern_list_next(&list, &line);) {
    bool excludes = *line.bytes == '!';
    std::string pattern(line.bytes + excludes, line.size - excludes);
    bool may_be_class = pattern.find('*', pattern.rfind('.') + 1) == std::string::npos;
    auto names = [&](std::string type) {
      return (may_be_class && plainly_globs(pattern, type)) ||
             plainly_globs(pattern, type.append(".").append(name));
    };
    if (!names(holder) && !((excludes || !is_in_jdk) && names(simple))) continue;
    if (excludes) return false;
    is_included = true;
  }
  return is_included;
}

// What is said of a whole class must hold for each of its methods.
inline bool is_consistent(coverage of_class, bool has_method) {
  return of_class == COVERS_SOME || has_method == (of_class == COVERS_ALL);
}

#endif
