// Profiles as the Collector's library, or pprof's, reads them.
#ifndef DUNLIN_TESTS_OTLP_DECODED_H
#define DUNLIN_TESTS_OTLP_DECODED_H

#include <cstdint>
#include <map>

#include "tests/jvm/harness/process.h"

struct DecodedSample {
  uint64_t value;
  std::string attributes;  // KEY=VALUE
  Strings frames;          // from the root: NAME, or NAME|FILE:LINE|ATTRIBUTES

  Strings names() const;
};

struct DecodedProfile {
  std::string type, period_type;  // cpu/nanoseconds
  uint64_t period, time_ns, duration_ns;
  std::string id;
  std::vector<DecodedSample> samples = {};
};

// By type, or by the names in a stack, joined with `;`.
using Sums = std::map<std::string, uint64_t>;

struct DecodedResource {
  size_t message;      // which one it came in
  Strings attributes;  // KEY=TEXT or KEY:NUMBER
  std::vector<DecodedProfile> profiles = {};
};

using Decoded = std::vector<DecodedResource>;

// `format` is otlp or pprof, and the messages are not compressed. Throws if one breaks its rules.
Decoded Decode(const std::string &format, const Strings &messages);

Sums TotalsOf(const Decoded &resources);
Sums StacksOf(const Decoded &resources, const std::string &type);

#endif
