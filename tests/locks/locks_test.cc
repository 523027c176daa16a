// Lock waits on real JVMs, against what the threads and the lock's holder timed themselves.
#include <chrono>
#include <thread>

#include "tests/control/running_jvm.h"

namespace {

const std::string kLocks = "java.util.concurrent.locks.";

struct Waits {
  Profile ns, count;

  // Each stack starts with its thread.
  explicit Waits(const Recording &recording)
      : ns(recording.collapsed({"--event", "lock", "--by", "thread"})),
        count(recording.collapsed({"--event", "lock", "--by", "thread", "--value", "count"})) {}

  Waits where(const std::function<bool(const Stack &)> &keep) const {
    Waits some = *this;
    some.ns = ns.where(keep);
    some.count = count.where(keep);
    return some;
  }

  Waits of(const std::string &thread) const {
    return where([&](const Stack &stack) { return stack.frames[0].contains(thread); });
  }

  // `calls` are the last frames, with the lock's class.
  Waits ending(const Strings &calls) const {
    return where([&](const Stack &stack) {
      return stack.frames.size() > calls.size() &&
             std::equal(calls.rbegin(), calls.rend(), stack.frames.rbegin());
    });
  }
};

void expect_as_timed(const Waits &waits, const Outcome &jvm, const std::string &name) {
  SCOPED_TRACE(name);
  EXPECT_EQ(waits.count.total(), jvm.fact(name + ".count"));
  EXPECT_GE(waits.ns.total(), jvm.fact(name + ".least"));
  EXPECT_LE(waits.ns.total(), jvm.fact(name + ".most"));
}

const Strings kAtBlock = {"Waiters.block", "Waiters$Guard"};
const Strings kAtLock = {"Waiters.lock", kLocks + "ReentrantLock.lock", kLocks + "ReentrantLock"};

void expect_both(const Waits &waits, const Outcome &jvm, const std::string &name) {
  expect_as_timed(waits.of(name + "Block").ending(kAtBlock), jvm, name + "Block");
  expect_as_timed(waits.of(name + "Lock").ending(kAtLock), jvm, name + "Lock");
}

class Locks : public JdkTest {
 protected:
  Start waiters(Strings flags) const {
    flags.insert(flags.end(), {"-XX:+UseSerialGC", "-Xss256k",
                               "-Dbytecodes=" + runfile("tests/switching/libbytecodes.so")});
    if (jdk() >= 25) flags.push_back("--enable-native-access=ALL-UNNAMED");
    return {.jdk = jdk(),
            .flags = flags,
            .class_path = runfile("tests/locks/waiters.jar"),
            .main_class = "Waiters"};
  }

  Recording recording_;
};
ON_EVERY_JDK(Locks);

TEST_P(Locks, EachKindOfWaitHasItsStackClassAndTimeAndIdlenessHasNone) {
  RunningJvm jvm(waiters({agent_flag(recording_, "lock=0,depth=40,span=Waiters.array")}));
  for (const char *action : {"everyKind", "idle"}) jvm.obey(action, 0);
  jvm.obey("hammer", static_cast<int>(sized(2000, 20'000)));
  jvm.obey("overflow", 0);
  Outcome outcome = jvm.process.finish();
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(warnings(outcome), Strings{});
  Waits waits(recording_);
  SCOPED_TRACE(testing::Message() << waits.ns);

  expect_both(waits, outcome, "plain");
  const std::string shared = kLocks + "ReentrantReadWriteLock", stamped = kLocks + "StampedLock";
  const std::pair<std::string, Strings> kinds[] = {
      {"method", {"Waiters.method", "java.lang.Class"}},
      {"array", {"Waiters.array", "byte[]"}},
      {"write", {"Waiters.lock", shared + "$WriteLock.lock", shared}},
      {"read", {"Waiters.lock", shared + "$ReadLock.lock", shared}},
      {"patient", {"Waiters.patiently", shared + "$ReadLock.tryLock", shared}},
      {"stampedRead", {"Waiters.stampedRead", stamped + ".readLock", stamped}},
      {"stampedWrite", {"Waiters.stampedWrite", stamped + ".writeLock", stamped}},
      {"mutex", {"Waiters.mutex", "Mutex.lock", "Mutex"}},
      {"wide", {"Waiters.wide", "Mutex$Wide"}},
      {"interrupted", {kLocks + "ReentrantLock.lockInterruptibly", kLocks + "ReentrantLock"}},
  };
  for (const auto &[name, calls] : kinds)
    expect_as_timed(waits.of(name).ending(calls), outcome, name);
  EXPECT_EQ(
      recording_.collapsed({"--event", "lock", "--span", "Waiters.array"}).under("byte[]").total(),
      waits.of("array").ending({"byte[]"}).ns.total());
  Waits timeout = waits.of("timeout").ending({kLocks + "ReentrantLock.tryLock", kAtLock.back()});
  EXPECT_EQ(timeout.count.total(), 1);
  EXPECT_LE(timeout.ns.total(), outcome.fact("timeout.most"));

  // Loading a class may take a monitor.
  auto is_planted = [](const Stack &stack) {
    const std::string &lock = stack.frames.back();
    return lock == "Waiters$Guard" ||
           (lock.starts_with("java.util.concurrent.") && !lock.contains("ConcurrentHashMap"));
  };
  EXPECT_EQ(waits.of("idle").where(is_planted).count.total(), 0);

  // No wait was left open at the stack's end.
  EXPECT_GT(waits.of("overflow").count.total(), 0);
  EXPECT_LE(waits.of("overflow").ns.total(), outcome.fact("overflow.most"));

  Waits hammer = waits.of("hammer").ending({"Mutex"});
  expect_as_timed(hammer, outcome, "hammer");
  EXPECT_GT(outcome.fact("hammer.count"), 10'000);
  double here = outcome.fact("hammer.here"), there = outcome.fact("hammer.count") - here;
  EXPECT_WITHIN_PERCENT(hammer.count.under("Waiters.hereOften").total(), here, 2);
  EXPECT_WITHIN_PERCENT(hammer.count.under("Waiters.thereOften").total(), there, 2);
  EXPECT_GT(recording_.counter("cost.lock_ns"), 20 * outcome.fact("hammer.count"));
  // A sample for each wait would take more than this.
  EXPECT_LT(Json(recording_.ask("info", {"--json"}))["jvms"][0]["disk_bytes"].number(),
            30'000 + 1.5 * outcome.fact("hammer.count"));
  EXPECT_EQ(recording_.property("lock.threshold_ns"), "0");
}

TEST_P(Locks, AWaitThatNeverEndsShowsWhileItLastsAndCountsOnce) {
  auto start = std::chrono::steady_clock::now();
  RunningJvm jvm(waiters({agent_flag(recording_, "lock=10ms,time=" + kLocks + "AbstractQ*")}));
  jvm.obey("hang", 0);
  ASSERT_TRUE(eventually([&] {
    Outcome live =
        dunlin({"export", recording_.folder, "--format", "collapsed", "--event", "lock"});
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    return live.out.contains(kAtBlock.back() + " ") && live.out.contains(kAtLock.back() + " ");
  }));
  Outcome outcome = jvm.process.finish();
  std::chrono::duration<double, std::nano> lifetime = std::chrono::steady_clock::now() - start;
  ASSERT_EQ(outcome.status, 0) << outcome;
  Waits waits(recording_);
  for (const auto &[name, calls] :
       {std::pair{"endlessBlock", kAtBlock}, {"endlessLock", kAtLock}}) {
    Waits endless = waits.of(name).ending(calls);
    EXPECT_EQ(endless.count.total(), 1) << waits.ns;
    EXPECT_GE(endless.ns.total(), outcome.fact(std::string(name) + ".least"));
    EXPECT_LE(endless.ns.total(), lifetime.count());
  }
}

TEST_P(Locks, SwitchLiveBesideExactTimingAndLeaveTheClassesAsTheyWere) {
  RunningJvm jvm(waiters({"-Xverify:all", "-Xcheck:jni", "-XX:TieredStopAtLevel=1"}));
  double original = jvm.obey("checksum", 0);
  jvm.control("attach", {"--out", recording_.folder, "--lock", "1ms"});
  double probed = jvm.obey("checksum", 0);
  EXPECT_NE(probed, original);
  jvm.obey("both", 1);
  jvm.control("set", {"--lock", "1h"});
  jvm.obey("both", 2);
  jvm.control("set", {"--lock", "0", "--time", kLocks + "*"});
  jvm.obey("both", 3);
  jvm.control("set", {"--time", "off"});
  EXPECT_EQ(jvm.obey("checksum", 0), probed);
  jvm.control("set", {"--lock", "off"});
  EXPECT_EQ(jvm.obey("checksum", 0), original);
  EXPECT_EQ(recording_.property("lock.enabled"), "0");
  jvm.obey("both", 4);
  jvm.control("set", {"--lock", "1ms"});
  jvm.obey("both", 5);
  jvm.control("stop");
  EXPECT_TRUE(eventually([&] { return jvm.obey("checksum", 0) == original; }));
  EXPECT_TRUE(jvm.is_unharmed());

  Outcome outcome = jvm.process.so_far();
  EXPECT_FALSE(outcome.out.contains("WARNING")) << outcome;
  Waits waits(recording_);
  SCOPED_TRACE(testing::Message() << waits.ns);
  for (const char *turn : {"turn1", "turn3", "turn5"}) expect_both(waits, outcome, turn);
  for (const char *turn : {"turn2", "turn4"}) EXPECT_EQ(waits.of(turn).count.total(), 0);
  EXPECT_GT(recording_.collapsed({"--event", "time", "--value", "calls", "--thread", "turn3Lock"})
                .under(kLocks + "LockSupport.park")
                .total(),
            0);
}

class VirtualWaiters : public Locks {};
ON_JDKS_FROM(21, VirtualWaiters);

TEST_P(VirtualWaiters, KeepTheirOwnWaitsOnAnyCarrier) {
  RunningJvm jvm(waiters({agent_flag(recording_, "lock=1ms")}));
  jvm.obey("lockCrowd", 10'000);
  jvm.obey("blockCrowd", static_cast<int>(sized(2000, 10'000)));
  Outcome outcome = jvm.process.finish();
  ASSERT_EQ(outcome.status, 0) << outcome;
  Waits waits = Waits(recording_).of("[virtual threads]");
  SCOPED_TRACE(testing::Message() << waits.ns);
  for (const auto &[name, calls] : {std::pair{"lockCrowd", kAtLock}, {"blockCrowd", kAtBlock}}) {
    Waits crowd = waits.ending({calls.back()});
    expect_as_timed(crowd, outcome, name);
    EXPECT_GT(crowd.ending(calls).ns.under("Standoff.waitOnce").total(), 0.9 * crowd.ns.total());
    if (outcome.fact(std::string(name) + ".count") > 1) {
      EXPECT_WITHIN_PERCENT(crowd.ns.total(), outcome.fact(std::string(name) + ".most"), 10);
    }
  }
  EXPECT_EQ(recording_.counter("lost.lock_waits"), 0);
}

TEST_P(VirtualWaiters, AddUpWhenThereIsNoRoomForAll) {
  RunningJvm jvm(waiters({agent_flag(recording_, "lock=500ms,memory=4m")}));
  jvm.obey("lockCrowd", 5000);
  Outcome outcome = jvm.process.finish();
  ASSERT_EQ(outcome.status, 0) << outcome;
  Waits waits(recording_);
  EXPECT_GT(waits.ending({"[overflow]"}).count.total(), 0);
  expect_as_timed(waits.where([](const Stack &stack) {
    return stack.frames.back() == "[overflow]" || stack.frames.back() == kAtLock.back();
  }),
                  outcome, "lockCrowd");
  EXPECT_LE(recording_.counter("memory.peak_bytes"), 4 << 20);
}

}  // namespace
