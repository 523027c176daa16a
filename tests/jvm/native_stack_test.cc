// Native frames: JNI libraries, the C library, and libraries that come and go.
#include <algorithm>
#include <filesystem>

#include "tests/jvm/harness/jvm.h"

namespace {

std::string library(const std::string &name) {
  return runfile("tests/jvm/programs/lib" + name + ".so");
}

bool has_in_order(const Stack &stack, const Strings &frames) {
  auto at = stack.frames.begin();
  for (const std::string &frame : frames) at = std::find(at, stack.frames.end(), frame);
  return at != stack.frames.end() && stack.frames.front() == frames.front();
}

class NativeStack : public JdkTest {
 protected:
  void expect_no_stale_symbols(const Strings &environment) {
    Recording recording =
        profile({.options = "engine=perf,cpu=500us",
                 .program = {"NativeCalls", "reload", std::to_string(sized(80, 2000)),
                             library("first"), library("other")},
                 .environment = environment});
    EXPECT_FALSE(recording.jvm.err.contains("LD_PRELOAD")) << recording.jvm;
    EXPECT_GT(recording.jvm.fact("reused"), 0);
    Profile first = recording.cpu_samples().under("NativeCalls.runFirst");
    Profile other = recording.cpu_samples().under("NativeCalls.runSecond");
    auto names = [](const char *plugin) {
      return [=](const Stack &stack) { return stack.has_frame_containing(plugin); };
    };
    EXPECT_EQ(first.where(names("other")).total(), 0) << first;
    EXPECT_EQ(other.where(names("first")).total(), 0) << other;
    EXPECT_GT(first.under("plugin::first").total(), 0) << first;
    EXPECT_GT(other.under("plugin::other").total(), 0) << other;
  }
};
ON_EVERY_JDK(NativeStack);

TEST_P(NativeStack, IsWholeThroughLibrariesWithoutFramePointers) {
  Recording recording =
      profile({.options = "engine=perf,cpu=500us",
               .program = {"NativeCalls", "mixed", library("first"), library("stripped")}});
  auto expect_mostly = [&](const char *thread, const std::function<bool(const Stack &)> &is_right) {
    // The first samples in a library come before the agent has read its tables.
    Profile samples = recording.cpu_samples(thread).sampled();
    EXPECT_GT(samples.share(is_right), 0.75) << thread << samples;
  };
  expect_mostly("callback", [](const Stack &stack) {
    return has_in_order(stack, {"java.lang.Thread.run", "Natives.callBack", "Java_Natives_callBack",
                                "call_run", "NativeCalls.backInJava", "Work.spin"});
  });
  expect_mostly("libc", [](const Stack &stack) {
    return has_in_order(stack, {"java.lang.Thread.run", "Natives.sort", "Java_Natives_sort"}) &&
           stack.has_frame_containing("qsort");
  });
  expect_mostly("named", [](const Stack &stack) {
    return stack.frames.front() == "java.lang.Thread.run" &&
           stack.has_calls(
               {"Natives.runPlugin", "Java_Natives_runPlugin", "plugin_run", "plugin::first"});
  });
  expect_mostly("stripped", [](const Stack &stack) {
    return stack.has_calls({"Natives.runPlugin", "Java_Natives_runPlugin", "plugin_run"}) &&
           stack.frames.back().starts_with("libstripped.so+0x");
  });
}

TEST_P(NativeStack, NeverGivesAReusedAddressItsOldName) {
  expect_no_stale_symbols({});
}

TEST_P(NativeStack, NeverGivesAReusedAddressItsOldNameUnderJemalloc) {
  expect_no_stale_symbols({"LD_PRELOAD=libjemalloc.so.2"});
}

TEST_P(NativeStack, IsTakenWithoutMallocWhileLibrariesWithTlsLoad) {
  Strings program = {"NativeCalls", "tls"};
  std::string copies = scratch_folder();
  for (int i = 0; i < sized(30, 500); i++) {
    program.push_back(copies + "/libcopy" + std::to_string(i) + ".so");
    std::filesystem::copy_file(library("first"), program.back());
  }
  Recording recording = profile({.options = "engine=perf,cpu=200us",
                                 .program = program,
                                 .environment = {"LD_PRELOAD=" + library("malloc_guard")}});
  EXPECT_GT(recording.jvm.fact("watched"), 500);
  EXPECT_GT(recording.cpu_samples().under("call_malloc_forever").total(), 0);
}

}  // namespace
