// Wall-clock sampling, against what the programs measure of themselves.
#include <signal.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "tests/control/running_jvm.h"

namespace {

constexpr double kMillisecond = 1e6;
const Strings kInSpans = {"--span", "Stalls.handle"};

Strings with_programs(Strings flags = {}) {
  flags.insert(flags.end(), {"-cp", runfile("tests/wall/programs.jar") + ":" +
                                        runfile("tests/jvm/programs/test_programs.jar")});
  return flags;
}

// Each stack's root is its thread.
Profile wall(const Recording &recording, const std::string &value = "ns", Strings selectors = {}) {
  selectors.insert(selectors.end(), {"--event", "wall", "--value", value, "--by", "thread"});
  return recording.collapsed(selectors);
}

Profile of(const Profile &profile, const std::string &thread) {
  return profile.where([&](const Stack &stack) { return stack.frames[0] == thread; });
}

std::map<std::string, double> totals_by_thread(const Profile &profile) {
  std::map<std::string, double> totals;
  for (const auto &[frames, value] : profile.stacks) totals[frames[0]] += value;
  return totals;
}

// While the sampler has no core, time can go to a neighbouring stack.
double lateness(const Recording &recording) {
  return recording.counter("wall.late_ns");
}

class Wall : public JdkTest {};
ON_EVERY_JDK(Wall);

TEST_P(Wall, EachThreadsTotalIsItsLifetime) {
  Recording recording;
  Process jvm(command({.options = "wall=10ms",
                       .flags = with_programs({"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"}),
                       .program = {"Lifetimes", "2000"}},
                      recording));
  jvm.await_output("started");
  usleep(static_cast<useconds_t>(sized(400'000, 10'000'000)));
  jvm.signal(SIGSTOP);
  usleep(1'200'000);
  jvm.signal(SIGCONT);
  usleep(300'000);
  Outcome outcome = jvm.finish();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(warnings(outcome), Strings{});

  std::map<std::string, std::pair<double, double>> lives;
  for (const std::string &line : split(outcome.out, '\n')) {
    Strings words = split(line, ' ');
    if (words.size() != 4) continue;
    lives[words[1]].first += std::stod(words[2]);
    lives[words[1]].second += std::stod(words[3]);
  }
  ASSERT_EQ(lives.size(), 2009);
  Profile profile = wall(recording);
  std::map<std::string, double> ns = totals_by_thread(profile);
  std::map<std::string, double> samples = totals_by_thread(wall(recording, "samples"));
  for (const auto &[name, life] : lives) {
    ASSERT_GE(ns[name], 0.995 * life.first) << name;
    ASSERT_LE(ns[name], 1.005 * life.second) << name;
    // The brief threads share some records, and each record rounds by itself.
    ASSERT_NEAR(samples[name], ns[name] / (10 * kMillisecond), name == "brief" ? 30 : 1) << name;
  }
  EXPECT_GE(ns["VM Thread"], outcome.fact("main"));
  double late = lateness(recording);
  EXPECT_GT(late, 1000 * kMillisecond);
  for (auto [thread, method] :
       {std::pair{"parked7", "Lifetimes.park"}, std::pair{"spinning3", "Lifetimes.spin"}}) {
    // The stop fell well inside both methods.
    EXPECT_GE(of(profile, thread).under(method).total(), 1200 * kMillisecond)
        << of(profile, thread);
  }
  EXPECT_EQ(recording.counter("lost.wall_stacks"), 0);
  EXPECT_GT(recording.counter("cost.wall_ns"), 0);
}

TEST_P(Wall, TellsStatesAndCallersApart) {
  Recording recording =
      profile({.options = "wall=2ms,cpu=off",
               .flags = with_programs({"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xbatch",
                                       "-XX:CompileCommand=quiet",
                                       "-XX:CompileCommand=exclude,States::interpreted*"}),
               .program = {"States", std::to_string(sized(1200, 10000))}});
  EXPECT_EQ(warnings(recording.jvm), Strings{});
  double slack = lateness(recording) + 20 * kMillisecond;
  std::map<std::string, Profile> in;
  for (std::string state : {"running", "sleeping", "blocked", "io"}) {
    in[state] = wall(recording, state + "-ns");
  }
  struct Case {
    std::string thread, state, frame;
  };
  for (const auto &[thread, state, frame] : {
           Case{"sleep", "sleeping", "java.lang.Thread.sleep"},
           Case{"wait", "sleeping", "States.waitFor"},
           Case{"park", "sleeping", "java.util.concurrent.locks.LockSupport.parkNanos"},
           Case{"condition", "sleeping", "States.await"},
           Case{"latch", "sleeping", "java.util.concurrent.CountDownLatch.await"},
           Case{"monitor", "blocked", "States.enter"},
           Case{"lock", "blocked", "States.pass"},
           Case{"read", "blocked", "States.pass"},
           Case{"stamped", "blocked", "States.pass"},
           Case{"accept", "io", "java.net.ServerSocket.accept"},
           Case{"poll", "io", "Natives.poll"},
           Case{"jni", "running", "Natives.sort"},
           Case{"java", "running", "States.untilStopped"},
       }) {
    // A thread can lose its core on its way in or out.
    EXPECT_GE(of(in[state], thread).under(frame).total(), 0.5 * recording.jvm.fact(thread) - slack)
        << thread << of(wall(recording), thread);
  }
  Profile all = wall(recording);
  for (std::string thread : {"compiled", "interpreted"}) {
    for (const std::string &caller : {thread + "A", thread + "B"}) {
      double truth = recording.jvm.fact(caller);
      EXPECT_NEAR(of(all, thread).under("States." + caller).total(), truth, truth / 10 + slack)
          << of(all, thread);
    }
  }
  // The command shows a thread that the JVM holds as blocked.
  EXPECT_GT(of(in["blocked"], "held").under("States.untilStopped").total(), 0) << of(all, "held");
  EXPECT_GT(of(in["sleeping"], "VM Thread").under("VMThread::run").total(), 0)
      << of(all, "VM Thread");
}

void expect_stalls(const Recording &recording, const Profile &profile) {
  double slack = lateness(recording) + 50 * kMillisecond;
  double slept = recording.jvm.fact("slept");
  double worked = recording.jvm.fact("worked");
  EXPECT_NEAR(profile.under("Stalls.sleep").total(), slept, slept / 10 + slack) << profile;
  EXPECT_NEAR(profile.under("Stalls.work").total(), worked, worked / 10 + slack) << profile;
}

TEST_P(Wall, SeesSlowSpansAtEveryTick) {
  Recording recording = profile({.options = "preset=latency,lock=off,span=Stalls.handle",
                                 .flags = with_programs({"-XX:TieredStopAtLevel=1"}),
                                 .program = {"Stalls", std::to_string(sized(20, 200))}});
  EXPECT_EQ(recording.property("wall.stride"), "25");
  expect_stalls(recording, wall(recording, "ns", kInSpans));
  Profile server = of(wall(recording), "server");
  EXPECT_GE(server.total(), 0.995 * recording.jvm.fact("served"));
  EXPECT_GT(server.under("Stalls.rest").total(), 0) << server;
}

TEST_P(Wall, BlockedThreadsSleepOnAndCpuTimeStaysRight) {
  Recording recording = profile({.options = "wall=200us,cpu=1ms", .program = {"Blocking"}});
  for (std::string call : {"accept", "connect", "select", "sleep"}) {
    EXPECT_EQ(recording.jvm.fact(call + ".early"), 0) << call;
  }
  // One signal may have been on its way as it blocked.
  EXPECT_LE(recording.jvm.fact("poller.woken"), 1);
  EXPECT_GT(of(wall(recording, "io-ns"), "poller").under("Natives.poll").total(), 0);
  EXPECT_GT(wall(recording, "running-ns").under("Work.burn").total(), 0);
  // Each wall signal that counted would add a stack.
  EXPECT_LT(recording.counter("cpu.stacks"), 1.5 * recording.cpu_samples().total());
}

TEST_P(Wall, GoesOnAndOffInARunningJvm) {
  RunningJvm jvm({.jdk = jdk()});
  auto has_sampler = [&] {
    return std::ranges::any_of(jvm.entries("task"), [&](const std::string &task) {
      std::string name;
      std::getline(std::ifstream("/proc/" + jvm.pid + "/task/" + task + "/comm"), name);
      return name == "Dunlin wall";
    });
  };
  Recording recording;
  jvm.control("attach", {"--out", recording.folder, "--wall", "1ms"});
  jvm.obey("burn", 100);
  jvm.control("set", {"--wall", "100us", "--budget", "0.1%"});
  EXPECT_TRUE(eventually([&] { return recording.ask("info").contains("wall time "); }));
  jvm.control("set", {"--wall", "off", "--budget", "off"});
  EXPECT_TRUE(eventually([&] { return !has_sampler(); }));
  EXPECT_EQ(jvm.status()["facts"]["wall.interval_ns"].text(), "0");
  jvm.control("set", {"--wall", "5ms"});
  EXPECT_TRUE(eventually(has_sampler));

  Recording fallback;
  jvm.control("set", {"--out", fallback.folder, "--walker", "asgct", "--cpu", "1ms"});
  jvm.obey("burn", 300);
  jvm.control("stop");
  EXPECT_TRUE(eventually([&] { return !has_sampler(); }));
  EXPECT_TRUE(jvm.is_unharmed());

  // These two were there before the agent.
  EXPECT_GT(of(wall(recording, "io-ns"), "main").under("Server.main").total(), 0);
  EXPECT_GT(of(wall(recording, "sleeping-ns"), "Finalizer").total(), 0);
  EXPECT_TRUE(fallback.property("note.wall").contains("walker"));
  EXPECT_GT(wall(fallback, "running-ns").under("Server.burn").total(), 0) << wall(fallback);
}

class VirtualWall : public JdkTest {};
ON_JDKS_FROM(21, VirtualWall);

TEST_P(VirtualWall, SeesTimeOnAndOffTheCarrier) {
  Recording recording = profile({.options = "wall=2ms,span=Stalls.handle,span=Stalls.waitIn*",
                                 .flags = with_programs({"-XX:TieredStopAtLevel=1"}),
                                 .program = {"Stalls", std::to_string(sized(6, 100)), "virtual"}});
  expect_stalls(recording, wall(recording, "ns", kInSpans));
  EXPECT_GT(of(wall(recording, "sleeping-ns", kInSpans), "[virtual threads]").total(), 0);
  Profile blocked = wall(recording, "blocked-ns");
  EXPECT_GT(blocked.under("Stalls.waitInLock").total(), 0) << blocked;
  EXPECT_GT(blocked.under("Stalls.waitInMonitor").total(), 0) << blocked;
  EXPECT_GT(wall(recording, "io-ns").under("Stalls.waitInSocket").total(), 0);
}

}  // namespace
