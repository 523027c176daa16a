// Reads pprof and OTLP messages by their field numbers, with none of the code that writes them.
#ifndef DUNLIN_TESTS_PUSH_DECODING_H
#define DUNLIN_TESTS_PUSH_DECODING_H

#include <cstdint>
#include <map>
#include <string>
#include <vector>

using Amounts = std::map<std::string, uint64_t>;

// The values of one sample type.
struct Received {
  std::string type;  // "cpu/nanoseconds"
  uint64_t time_ns = 0;
  uint64_t duration_ns = 0;
  Amounts stacks = {};  // by their frames from the root, with `;` between them
  size_t sample_count = 0;
  size_t depth = 0;
  std::map<std::string, std::string> labels = {};
};

// These throw on a malformed message.
std::string Gunzip(const std::string &bytes);
std::vector<Received> DecodePprof(const std::string &message);
std::vector<Received> DecodeOtlp(const std::string &message);

#endif
