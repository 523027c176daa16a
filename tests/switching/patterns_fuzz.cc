// The input is what was typed, a class, a method and a descriptor, parted by NUL.
#include <cstdlib>

#include "tests/switching/reference.h"

namespace {

void Require(bool condition) {
  if (!condition) std::abort();
}

bool is_ascii(const std::string &string) {
  return std::all_of(string.begin(), string.end(), [](char c) { return c > 0; });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::string parts[4];
  for (size_t i = 0, part = 0; i < size && part < 4; i++) {
    if (data[i] == 0) {
      part++;
    } else {
      parts[part] += static_cast<char>(data[i]);
    }
  }
  const auto &[typed, holder, name, descriptor] = parts;
  char list[PATTERN_LIST_SIZE] = "";
  refusal refused = {};
  Require(pattern_list_add(list, typed.c_str(), &refused) == (*list != '\0'));

  static selection chosen;
  selection_init(&chosen, list);
  Require(chosen.count <= MOST_PATTERNS);
  bool has_method = selection_has(&chosen, view(holder), view(name), view(descriptor));
  coverage of_class = selection_of_class(&chosen, view(holder));
  if (name.empty() || name.find_first_of("./") != std::string::npos) return 0;
  Require(is_consistent(of_class, has_method));
  if (is_ascii(typed) && typed.find('(') == std::string::npos) {
    Require(has_method == plainly_selects(list, holder, name));
  }
  return 0;
}
