// Writes recordings with known contents, and asks the real command about them.
#ifndef DUNLIN_TESTS_COMMAND_FIXTURE_H
#define DUNLIN_TESTS_COMMAND_FIXTURE_H

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "tests/jvm/harness/process.h"

extern "C" {
#include "agent/recording/recorder.h"
}

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr uint64_t kSecond = 1'000'000'000;
constexpr uint64_t kInterval = 10'000'000;
constexpr uint64_t kStart = 1'772'334'000 * kSecond;  // 2026-03-01 03:00:00 UTC

struct Frame {
  std::string holder;
  std::string name;
  frame_kind kind = FRAME_C2;
  uint32_t line = 0;
  std::string signature = "()V";
};

using Stack = std::vector<Frame>;

// Java methods, root first: "a.A.main a.B.run".
Stack Calls(const std::string &methods);
Stack operator+(Stack stack, const Frame &frame);

// What one thread added to one context.
struct Timed {
  uint64_t calls = 0, ns = 0, cpu_ns = 0, gc_ns = 0, probe_ns = 0;
};

// A span as it is recorded, which ends now.
struct Request {
  uint64_t id;
  Frame name;
  uint64_t ns;
  uint64_t parent = 0, paused_ns = 0;
  bool is_open = false;
  std::string trace = "";
  std::map<std::string, std::string> labels = {};
};

// The properties of a JVM that times `a.*`.
std::map<std::string, std::string> Timing(const std::string &clock = "wall");

// One JVM's recording, which is complete when this goes out of scope.
class Jvm {
 public:
  // These properties replace the usual ones. An empty value leaves one out.
  explicit Jvm(const std::string &folder, std::map<std::string, std::string> properties = {},
               uint64_t start_seconds = 0);
  Jvm(const Jvm &) = delete;
  ~Jvm();

  // Writes what there is, and sets the clock for the samples that follow.
  Jvm &At(uint64_t seconds);
  // Only sets the clock.
  Jvm &AtNs(uint64_t ns);
  Jvm &On(const std::string &thread);
  // The span of the samples that follow, or 0.
  Jvm &In(uint64_t span);
  Jvm &Span(const Request &request);
  Jvm &Cpu(const Stack &stack, uint64_t samples);
  Jvm &Alloc(const Stack &stack, const std::string &type, uint64_t bytes, uint64_t objects);
  Jvm &Time(const Stack &stack, const Timed &timed);
  // How many calls of the method, or spans of the name, ended after each number of nanoseconds.
  Jvm &Took(const Frame &method, const std::map<uint64_t, uint64_t> &durations,
            event_kind event = EVENT_TIME);
  // A sample of any event.
  Jvm &Sample(event_kind event, const Stack &stack, const std::vector<uint64_t> &values);
  // Opens or changes the level with this name, or closes it without values. At() dates that.
  Jvm &Level(const std::string &name, event_kind event, const Stack &stack,
             std::vector<uint64_t> values);
  Jvm &Count(const char *counter, uint64_t value);
  // Changes a property now, with the note `KEY=VALUE`. CPU samples weigh their interval.
  Jvm &Set(const std::string &key, const std::string &value);

  // One CPU sample, or one call of 1 µs, at every depth of `frames`, repeated until the stack is
  // `depth` deep.
  void Descend(const Stack &frames, int depth, event_kind event = EVENT_CPU);

 private:
  uint32_t FrameId(const Frame &frame);
  uint32_t ThreadId();
  uint32_t Enter(uint32_t context, const Frame &frame);
  void Add(uint32_t context, event_kind event, uint64_t first, uint64_t second);

  recorder *recorder_;
  uint64_t now_ns_;
  uint64_t span_ = 0;
  uint64_t interval_ns_ = kInterval;
  std::map<std::string, uint32_t> tids_;
  std::map<std::string, uint32_t> levels_;
  std::string thread_ = "main";
};

std::string DunlinPath();

// A folder or file that a real JVM recorded.
std::string KeptRecording(const std::string &name);

Strings With(Strings flags, const Strings &more);

// The value at `path` ("jvms.0.pid") as compact JSON, or a string's own text.
std::string JsonAt(const std::string &document, const std::string &path);

class CommandTest : public testing::Test {
 protected:
  // `dunlin COMMAND FOLDER FLAGS...` in UTC.
  Outcome Ask(const std::string &command, const Strings &flags = {}) const;
  // The same, when it must succeed.
  std::string Answer(const std::string &command, const Strings &flags = {}) const;
  // A text report without its heading.
  std::string Table(const Strings &flags = {}) const;
  // Sorted lines.
  Strings Collapsed(Strings flags = {}) const;
  // A JSON report's rows as "NAME SELF TOTAL" (SELF if the view has it), with a dot for each level.
  Strings Rows(Strings flags = {}) const;

  std::string folder_ = scratch_folder();
};

#endif
