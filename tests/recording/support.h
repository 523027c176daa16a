// Records and reads profiles that are spelled as strings.
#ifndef DUNLIN_TESTS_RECORDING_SUPPORT_H
#define DUNLIN_TESTS_RECORDING_SUPPORT_H

#include <gtest/gtest.h>

#include <algorithm>
#include <compare>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

extern "C" {
#include "agent/recording/reader.h"
#include "agent/recording/recorder.h"
}

namespace fs = std::filesystem;

constexpr uint64_t kMs = 1000000;
constexpr uint64_t kSecond = 1000 * kMs;
constexpr uint64_t kStart = 1700000000 * kSecond;
constexpr char kDamaged[] = "[unknown: damaged]";

struct Sample {
  std::vector<std::string> stack;  // root first
  uint64_t first = 1;
  uint64_t second = 10 * kMs;
  event_kind event = EVENT_CPU;
  std::string thread = "main";
  uint64_t time_ns = 0;  // 0: now

  auto operator<=>(const Sample &) const = default;
};
void PrintTo(const Sample &sample, std::ostream *out);

inline std::string Str(text value) {
  return {value.bytes, value.size};
}

inline text Text(const std::string &value) {
  return {value.data(), value.size()};
}

// A path in the test's own folder, where nothing is yet.
fs::path NewPath();
std::string ReadFile(const fs::path &path);
void WriteFile(const fs::path &path, const std::string &bytes);
std::vector<fs::path> Files(const fs::path &folder);

struct Limits {
  uint64_t disk_bytes = 1 << 30;
  uint64_t keep_ns = 7 * 86400 * kSecond;
  size_t memory_bytes = 32 << 20;
  bool share_with_group = false;
  uint64_t start_ns = kStart;
};

// A recorder with a clock of its own.
class TestRun {
 public:
  explicit TestRun(fs::path path = NewPath(), const Limits &limits = {});

  recorder *get() const {
    return recorder_.get();
  }
  uint32_t Frame(const std::string &name) const;
  uint32_t Context(const std::vector<std::string> &stack) const;
  void Add(Sample sample);
  // Moves the clock on by a second.
  void Flush(bool last = false);

  static inline std::vector<std::string> warnings;  // since the latest run was made
  fs::path folder;
  uint64_t now_ns;
  std::vector<Sample> added;

 private:
  std::unique_ptr<recorder, void (*)(recorder *)> recorder_;
};

using Segment = std::shared_ptr<segment>;

// These throw the reader's message on failure.
Segment Parse(const std::string &bytes, const std::string &name = "segment");
std::vector<segment_identity> List(const fs::path &path);
std::vector<Segment> ReadAll(const fs::path &path);

// In order; each segment gives them only once.
std::vector<Sample> Samples(const std::vector<Segment> &segments);
std::vector<Sample> Sorted(std::vector<Sample> samples);

using Notes = std::vector<std::pair<uint64_t, std::string>>;
Notes NotesOf(const std::vector<Segment> &segments);

// What recorder_each_fact gives.
std::map<std::string, std::string> Facts(const TestRun &run);

// The cells of a ledger's entries, by name.
using Book = std::map<std::string, std::vector<uint64_t>>;
Book BookOf(const Segment &segment, book wanted);

uint64_t Counter(const Segment &segment, const char *name);

// Checks that the totals are those of `added`, and that `read` is all but the unwritten part.
void ExpectTotalsReconcile(const Segment &last, const std::vector<Sample> &added,
                           const std::vector<Sample> &read);

#endif
