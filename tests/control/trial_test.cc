// The agent's side of `dunlin overhead --progress`.
#include <sstream>

#include "tests/control/channel_support.h"
#include "tests/control/running_jvm.h"

namespace {

class Trial : public JdkTest {
 protected:
  void Ask(request_verb verb, const std::string &options = "Server.burn") {
    ASSERT_EQ(client_.ask(verb, options), CLIENT_ANSWERED);
    ASSERT_EQ(client_.fact("error"), "absent");
  }

  // CPU stacks and allocation samples.
  std::pair<long, long> TakenDuring(int milliseconds, int arrays) {
    auto taken = [&] {
      Ask(REQUEST_STATUS, "");
      return std::pair(std::stol(client_.fact("cpu.stacks")),
                       std::stol(client_.fact("alloc.samples")));
    };
    auto before = taken();
    jvm_.obey("burn", milliseconds);
    jvm_.obey("allocate", arrays);
    auto after = taken();
    return {after.first - before.first, after.second - before.second};
  }

  Recording recording_;
  RunningJvm jvm_{
      {.jdk = jdk(),
       .flags = {agent_flag(recording_, "cpu=1ms,alloc=4k,span=Server.burn,span=Server.obey")}}};
  Client client_{jvm_.pid};
};
ON_JDKS_FROM(11, Trial);

TEST_P(Trial, TakesNoSampleWhileOffAndGoesOnAfterwards) {
  TakenDuring(100, 20);
  for (int turn = 0; turn < 2; turn++) {
    Ask(REQUEST_TRIAL_OFF);
    TakenDuring(10, 1);
    jvm_.obey("load", turn);
    EXPECT_EQ(TakenDuring(100, 20), std::pair(0L, 0L));
    Ask(REQUEST_TRIAL_ON);
    auto [stacks, allocations] = TakenDuring(100, 20);
    EXPECT_GE(stacks, 5);
    EXPECT_GE(allocations, 19);
  }
  EXPECT_TRUE(jvm_.is_unharmed());
}

TEST_P(Trial, CountsEachCallOfTheProgressMethodOnceAndNoOtherSpan) {
  Ask(REQUEST_TRIAL_ON);
  for (request_verb verb : {REQUEST_TRIAL_OFF, REQUEST_TRIAL_OFF, REQUEST_TRIAL_ON}) {
    double before = std::stod(client_.fact("time_ns"));
    for (int call = 0; call < 7; call++) jvm_.obey("burn", 2);
    Ask(verb);
    EXPECT_EQ(client_.fact("calls"), "7");
    EXPECT_GE(std::stod(client_.fact("calls_ns")), 7 * 1.9e6);
    EXPECT_LE(std::stod(client_.fact("calls_ns")), std::stod(client_.fact("time_ns")) - before);
    std::istringstream durations(client_.fact("durations"));
    long calls = 0;
    for (long bucket, count; durations >> bucket >> count;) calls += count;
    EXPECT_EQ(calls, 7);
  }
}

TEST_P(Trial, SwitchesWhileThreadsComeAndGoAndEndsWithAnyOtherChange) {
  size_t descriptors = jvm_.entries("fd").size();
  jvm_.obey("load", 1);
  for (long turn = 0; turn < sized(300, 30000) && !HasFailure(); turn++) {
    Ask(turn % 2 == 0 ? REQUEST_TRIAL_ON : REQUEST_TRIAL_OFF);
  }
  Ask(REQUEST_SET, "alloc=2k");
  EXPECT_GE(TakenDuring(100, 20).second, 19);
  Ask(REQUEST_TRIAL_OFF);
  Ask(REQUEST_STOP, "");
  EXPECT_LE(jvm_.entries("fd").size(), descriptors);
  ASSERT_EQ(client_.ask(REQUEST_TRIAL_OFF), CLIENT_ANSWERED);
  EXPECT_NE(client_.fact("error"), "absent");
  Ask(REQUEST_SET, "cpu=1ms,out=" + recording_.folder);
  EXPECT_GE(TakenDuring(100, 20).first, 5);
  EXPECT_TRUE(jvm_.is_unharmed());
}

}  // namespace
