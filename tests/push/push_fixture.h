// Pushes made recordings to the stand-in.
#ifndef DUNLIN_TESTS_PUSH_PUSH_FIXTURE_H
#define DUNLIN_TESTS_PUSH_PUSH_FIXTURE_H

#include <csignal>
#include <filesystem>

#include "tests/command/fixture.h"
#include "tests/push/backend.h"

namespace fs = std::filesystem;

constexpr uint64_t kBackendNow = kStart + 1800 * kSecond;
constexpr char kSamples[] = "process_cpu:samples/count";
constexpr char kAllocated[] = "memory:alloc_space/bytes";

// One CPU sample and 100 bytes in each second, under a method that is named after the second.
inline void Work(Jvm &jvm, int from, int to) {
  for (int second = from; second < to; second++) {
    Stack stack = Calls("a.A.main a.A.s" + std::to_string(second));
    jvm.Cpu(stack, 1).Alloc(stack, "byte[]", 100, 1).At(second + 1);
  }
}

inline size_t CountOf(const std::string &part, const std::string &text) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; at++) count++;
  return count;
}

inline bool Says(const Process &push, const std::string &text) {
  return eventually([&] { return push.so_far().err.contains(text); });
}

inline Backend::Gate Always(const HttpAnswer &answer) {
  return [=](int, const HttpRequest &) { return answer; };
}

inline Backend::Gate OnlyAt(int chosen, const HttpAnswer &answer) {
  return [=](int number, const HttpRequest &) {
    return number == chosen ? std::optional(answer) : std::nullopt;
  };
}

class PushTest : public CommandTest {
 protected:
  void Record(int from, int to, const std::map<std::string, std::string> &properties = {}) const {
    Jvm jvm(folder_, properties, from);
    Work(jvm, from, to);
  }

  Command Push(const Strings &flags = {}, const Strings &environment = {}) const {
    return {With({DunlinPath(), "push", folder_, "--to", url_, "--window", "10s"}, flags),
            With({"TZ=UTC", "XDG_STATE_HOME=" + home_}, environment)};
  }

  Outcome Once(const Strings &flags = {}, const Strings &environment = {}) const {
    return run(Push(With({"--once"}, flags), environment));
  }

  Outcome Deliver(const Strings &flags = {}, const Strings &environment = {}) const {
    Outcome outcome = Once(flags, environment);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return outcome;
  }

  Amounts Exported(const Strings &flags = {}) const {
    Amounts stacks;
    for (const std::string &line : Collapsed(flags)) {
      stacks[line.substr(0, line.rfind(' '))] = std::stoull(line.substr(line.rfind(' ')));
    }
    return stacks;
  }

  void ExpectAllOnce(const Backend &backend) const {
    EXPECT_EQ(backend.Stacks(kSamples), Exported());
    EXPECT_EQ(backend.Stacks(kAllocated), Exported({"--event", "alloc"}));
    EXPECT_EQ(backend.Copies(kSamples) + backend.Copies(kAllocated), 0);
  }

  bool Reaches(uint64_t samples) const {
    return eventually([&] { return backend_.Total(kSamples) == samples; });
  }

  Strings FilesEndingIn(const std::string &ending) const {
    Strings files = files_in(folder_);
    std::erase_if(files, [&](const std::string &file) { return !file.ends_with(ending); });
    return files;
  }

  Backend backend_{{.now_ns = kBackendNow}};
  std::string url_ = backend_.server.url;
  std::string home_ = scratch_folder();
};

#endif
