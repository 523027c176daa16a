// Runs the rewriter, and keeps what it told its plan.
#ifndef DUNLIN_TESTS_BYTECODE_REWRITING_H
#define DUNLIN_TESTS_BYTECODE_REWRITING_H

#include <string>
#include <vector>

extern "C" {
#include "agent/bytecode/rewrite.h"
}

struct Choices {
  std::string unwanted = {};    // a method's name
  std::string without_id = {};  // likewise
  bool has_memory = true;
  probe_style style = PROBES_OF_TIMING;
};

struct Rewriting {
  explicit Rewriting(const std::string &file, const Choices &choices = {});

  // Empty, or the promise of rewrite.h that was broken. Rewrites the result in turn.
  std::string fault() const;

  std::vector<char> input;  // of the exact size, for AddressSanitizer
  Choices choices;
  rewrite_status status;
  std::string output;
  size_t probed_methods = 0;
  std::vector<class_method> offered, probed;
  std::vector<rewrite_obstacle> obstacles;
};

inline std::string string_of(text value) {
  return {value.bytes, value.size};
}

#endif
