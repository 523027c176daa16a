// Makes up a recording of levels, and asks `dunlin leaks` about it.
#ifndef DUNLIN_TESTS_LEAKS_LEVEL_RECORDER_H
#define DUNLIN_TESTS_LEAKS_LEVEL_RECORDER_H

#include <gtest/gtest.h>

#include <map>

#include "tests/jvm/harness/json.h"
#include "tests/jvm/harness/process.h"

extern "C" {
#include "agent/footprint/parts.h"
#include "agent/recording/recorder.h"
}

constexpr uint64_t kSecond = 1'000'000'000, kStart = 1'772'334'000 * kSecond;
constexpr uint64_t kMiB = 1 << 20, kWeight = 512 << 10;

class Recorder {
 public:
  explicit Recorder(const std::map<std::string, std::string> &properties,
                    uint64_t keep_ns = UINT64_MAX / 4) {
    recorder_config config = {};
    config.folder = folder.c_str();
    config.start_ns = kStart;
    config.disk_bytes = UINT64_MAX / 4;
    config.keep_ns = keep_ns;
    config.memory_bytes = 64 * kMiB;
    config.warn = [](const char *message) { ADD_FAILURE() << message; };
    recorder_ = recorder_create(&config);
    for (const auto &[key, value] : properties) Property(key, value);
  }
  Recorder(const Recorder &) = delete;
  ~Recorder() {
    recorder_destroy(recorder_);
  }

  void Property(const std::string &key, const std::string &value) {
    recorder_set_property(recorder_, key.c_str(), value.c_str());
  }

  // Root first. `A.b` is Java, `jvm:f` is in libjvm, and other names are native or a class.
  uint32_t Open(event_kind event, const std::string &stack, const char *thread = "main") {
    uint32_t context = CONTEXT_ROOT;
    for (std::string name : split(stack, ';')) {
      frame_kind kind = event == EVENT_FOOTPRINT ? FRAME_LABEL : FRAME_NATIVE;
      std::string holder;
      uint32_t line = 0;
      if (size_t dot = name.rfind('.'); dot != std::string::npos) {
        // The same method comes in every tier, and on several lines.
        kind = static_cast<frame_kind>(FRAME_INTERPRETED + opened_ % 4);
        line = 1 + opened_ % 2;
        holder = name.substr(0, dot);
        name.erase(0, dot + 1);
      } else if (name.starts_with("jvm:")) {
        kind = FRAME_JVM;
        name.erase(0, 4);
      }
      struct function function = {
          {holder.data(), holder.size()}, {name.data(), name.size()}, {}, {}};
      uint32_t frame =
          recorder_frame(recorder_, recorder_function(recorder_, &function), kind, line);
      context = recorder_context(recorder_, context, frame);
    }
    opened_++;
    return recorder_open_level(recorder_, event, recorder_thread(recorder_, 1, text_of(thread)),
                               context);
  }

  void Set(uint32_t key, uint64_t a, uint64_t b = 0, uint64_t c = 0, uint64_t d = 0) {
    uint64_t values[LEVEL_VALUES] = {a, b, c, d};
    recorder_set_level(recorder_, key, values);
  }

  void Close(uint32_t key) {
    recorder_close_level(recorder_, key);
  }

  void Native(const std::string &stack, uint64_t bytes, uint64_t resident,
              const char *thread = "main") {
    if (!keys_.contains(stack)) keys_[stack] = Open(EVENT_NATIVE_LIVE, stack, thread);
    Set(keys_[stack], bytes, bytes / 4096, bytes, resident);
  }

  void Part(footprint_part part, uint64_t bytes, uint64_t old_collections = 0) {
    std::string label = footprint_label(part);
    if (!keys_.contains(label)) keys_[label] = Open(EVENT_FOOTPRINT, label);
    Set(keys_[label], bytes, part == FOOTPRINT_PROCESS ? ++readings_ : 0, old_collections);
  }

  // As in the agent, some samples are from before the previous flush.
  void Flush(uint64_t second) {
    sample late = {};
    late.time_ns = kStart + std::max(flushed_, kSecond / 3) - kSecond / 3;
    late.thread = recorder_thread(recorder_, 1, text_of("main"));
    late.values[0] = 1;
    recorder_add(recorder_, &late);
    flushed_ = second * kSecond;
    recorder_flush(recorder_, kStart + second * kSecond, false);
  }

  Outcome Ask(const Strings &flags) const {
    Strings words = {runfile("tools/dunlin/dunlin"), "leaks", folder};
    words.insert(words.end(), flags.begin(), flags.end());
    return run(words);
  }

  Json Findings(Strings flags = {}) const {
    flags.emplace_back("--json");
    Outcome outcome = Ask(flags);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return Json(outcome.out)["jvms"][0];
  }

  std::string folder = scratch_folder();

 private:
  recorder *recorder_;
  std::map<std::string, uint32_t> keys_;
  uint32_t opened_ = 0;
  uint64_t readings_ = 0, flushed_ = 0;
};

#endif
