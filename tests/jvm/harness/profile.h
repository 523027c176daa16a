// Stacks in the collapsed format, and questions about them.
#ifndef DUNLIN_TESTS_JVM_HARNESS_PROFILE_H
#define DUNLIN_TESTS_JVM_HARNESS_PROFILE_H

#include "tests/jvm/harness/process.h"

struct Stack {
  Strings frames;  // root first
  double value;

  bool has(const std::string &frame) const;
  bool has_frame_containing(const std::string &text) const;
  // Whether `calls` appear in this order, each called directly by the one before.
  bool has_calls(const Strings &calls) const;
  // Whether the root says that frames are missing.
  bool is_marked() const;
};

struct Profile {
  std::vector<Stack> stacks;

  // Throws on a line that is not "FRAME;FRAME INTEGER".
  static Profile parse(const std::string &collapsed);

  Profile where(const std::function<bool(const Stack &)> &keep) const;
  Profile under(const std::string &frame) const;
  // Without the CPU time that no sample saw.
  Profile sampled() const;
  double total() const;
  // The part of the total, from 0 to 1, in stacks that match. NaN for an empty profile.
  double share(const std::function<bool(const Stack &)> &matches) const;
};

// Prints the heaviest stacks.
std::ostream &operator<<(std::ostream &stream, const Profile &profile);

#endif
