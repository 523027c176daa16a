// The application behaves as it would without the agent.
#include <signal.h>

#include "tests/jvm/harness/json.h"
#include "tests/jvm/harness/jvm.h"

namespace {

const Strings kEngines = {"engine=perf", "engine=timer"};

Strings complaints(const Outcome &outcome) {
  Strings lines = split(outcome.out + outcome.err, '\n');
  std::erase_if(lines, [](const std::string &line) {
    return !line.contains("WARNING") && !line.contains("Warning");
  });
  return lines;
}

class Harmless : public JdkTest {};
ON_EVERY_JDK(Harmless);

TEST_P(Harmless, EndedThreadsLeaveNothingBehind) {
  long threads = sized(4000, 100000);
  // JDK 8 complains of its own library.
  Strings usual = complaints(
      profile({.flags = {"-Xcheck:jni"}, .program = {"ThreadChurn", "8"}, .agent = ""}).jvm);
  for (const std::string &engine : kEngines) {
    SCOPED_TRACE(engine);
    Recording recording =
        profile({.options = engine + ",cpu=1ms,alloc=16k",
                 .flags = {"-Xcheck:jni", "-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch",
                           "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"},
                 .program = {"ThreadChurn", std::to_string(threads)}});
    EXPECT_EQ(warnings(recording.jvm), Strings{});
    EXPECT_EQ(complaints(recording.jvm), usual) << recording.jvm;
    EXPECT_GE(recording.counter("threads.seen"), threads);
    EXPECT_LE(recording.jvm.fact("surplus"), 16);
    EXPECT_LT(recording.jvm.fact("resident.growth"), 8 << 20);
  }
}

TEST_P(Harmless, ExitKeepsItsStatusAndTheLastSamples) {
  struct Ending {
    std::string way;
    int status;
  };
  for (int round = 0; round < sized(1, 20); round++) {
    for (const Ending &ending : {Ending{"return", 0}, Ending{"throw", 1}, Ending{"exit", 3},
                                 Ending{"halt", 4}, Ending{"wait", 128 + SIGTERM}}) {
      Recording recording;
      Process jvm(command({.options = "cpu=200us,alloc=16k", .program = {"Shutdown", ending.way}},
                          recording));
      jvm.await_output("last ");
      if (ending.way == "wait") jvm.signal(SIGTERM);
      Outcome outcome = jvm.finish();
      EXPECT_EQ(outcome.status, ending.status) << outcome;
      EXPECT_EQ(warnings(outcome), Strings{});
      EXPECT_GE(recording.cpu_ns("last").total(), 0.95 * outcome.fact("last")) << ending.way;
    }
  }
}

TEST_P(Harmless, ForkedChildrenFinishInheritNothingAndWriteNothing) {
  std::string heap = std::to_string(sized(256, 2048)) + "m";
  std::string listing = scratch_folder() + "/descriptors";
  Recording recording = profile({.options = "engine=perf,cpu=1ms",
                                 .flags = {"-Xms" + heap, "-Xmx" + heap, "-XX:+AlwaysPreTouch",
                                           "-Djdk.lang.Process.launchMechanism=FORK"},
                                 .program = {"Forks", listing}});
  EXPECT_EQ(recording.jvm.fact("finished"), 21);
  std::string descriptors = read_file(listing);
  EXPECT_TRUE(descriptors.contains(listing)) << descriptors;
  for (const std::string &ours : Strings{"perf_event", "anon_inode", recording.folder}) {
    EXPECT_FALSE(descriptors.contains(ours)) << descriptors;
  }
  Outcome info = run({dunlin_path(), "info", recording.folder, "--json"});
  EXPECT_EQ(info.err, "");
  EXPECT_EQ(Json(info.out)["jvms"].size(), 1);
  EXPECT_WITHIN_PERCENT(recording.cpu_ns("parent").total(), recording.jvm.fact("parent"), 5);
}

TEST_P(Harmless, TimeoutsRunTheirCourseAndBlockedThreadsSleepOn) {
  for (const std::string &engine : kEngines) {
    Recording recording = profile({.options = engine + ",cpu=200us", .program = {"Blocking"}});
    for (std::string call : {"accept", "connect", "select", "sleep"}) {
      EXPECT_EQ(recording.jvm.fact(call + ".early"), 0) << engine << " " << call;
    }
    EXPECT_EQ(recording.jvm.fact("poller.woken"), 0) << engine;
    EXPECT_GT(recording.cpu_samples().under("Work.burn").total(), 0) << engine;
  }
}

}  // namespace
