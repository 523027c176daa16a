// Deals a fuzzer's bytes out as numbers and strings. When they run out, the rest is zero or empty.
#ifndef DUNLIN_TESTS_CONTROL_FUZZ_INPUT_H
#define DUNLIN_TESTS_CONTROL_FUZZ_INPUT_H

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

inline void Require(bool condition) {
  if (!condition) std::abort();
}

class FuzzInput {
 public:
  FuzzInput(const uint8_t *data, size_t size) : rest_(reinterpret_cast<const char *>(data), size) {}

  bool empty() const {
    return rest_.empty();
  }

  template <typename Number>
  Number number() {
    Number value = 0;
    rest_.remove_prefix(rest_.copy(reinterpret_cast<char *>(&value), sizeof value));
    return value;
  }

  bool choice() {
    return number<uint8_t>() % 2 != 0;
  }

  std::string text() {
    size_t size = number<uint8_t>();
    std::string taken(rest_.substr(0, size));
    rest_.remove_prefix(taken.size());
    return taken;
  }

 private:
  std::string_view rest_;
};

#endif
