#include "tests/bytecode/rewriting.h"

#include <algorithm>

#include "agent/bytecode/probe_class.h"

namespace {

Rewriting &of(void *context) {
  return *static_cast<Rewriting *>(context);
}

bool wants(void *context, const class_method *method) {
  of(context).offered.push_back(*method);
  return string_of(method->name) != of(context).choices.unwanted;
}

uint32_t id_for(void *context, const class_method *method) {
  if (string_of(method->name) == of(context).choices.without_id) return 0;
  of(context).probed.push_back(*method);
  return 0x0102 << PROBE_ID_PART_BITS | 0x0304;
}

void cannot_probe(void *context, const class_method *, rewrite_obstacle obstacle) {
  of(context).obstacles.push_back(obstacle);
}

void *allocate(void *context, size_t size) {
  if (!of(context).choices.has_memory) return nullptr;
  of(context).output.resize(size);
  return of(context).output.data();
}

}  // namespace

Rewriting::Rewriting(const std::string &file, const Choices &choices)
    : input(file.begin(), file.end()), choices(choices) {
  rewrite_plan plan = {this, wants, id_for, cannot_probe, allocate, choices.style};
  rewritten_class result = {};
  status = class_rewrite(input.data(), input.size(), &plan, &result);
  probed_methods = result.probed_methods;
}

std::string Rewriting::fault() const {
  bool has_name = class_file_name(input.data(), input.size()).size > 0;
  if (has_name == (status == REWRITE_UNREADABLE)) return "the name and the status disagree";
  if (!has_name && !offered.empty()) return "an unreadable class's methods were offered";
  if (probed.size() + obstacles.size() != offered.size()) return "not one answer for each method";
  if (probed_methods != probed.size()) return "probed methods are miscounted";
  if ((status == REWRITE_DONE) == probed.empty()) return "the status and the count disagree";
  if (status != REWRITE_DONE) return "";

  Rewriting again(output, {.style = choices.style});
  if (again.offered.size() != offered.size()) return "the result cannot be read";
  if (choices.style == PROBES_OF_CONSTRUCTION) {
    return again.output == output ? "" : "a second pass changes the result";
  }
  if (std::count(again.obstacles.begin(), again.obstacles.end(), OBSTACLE_ALREADY_PROBED) <
      static_cast<long>(probed.size())) {
    return "the probes are not recognized";
  }
  return "";
}
