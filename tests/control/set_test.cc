// Live control of an agent that was loaded at start-up, with the JVM's attach mechanism disabled.
#include <algorithm>
#include <csignal>
#include <random>
#include <thread>

#include "tests/control/channel_support.h"
#include "tests/control/running_jvm.h"

namespace {

Start with_agent(int jdk, const Recording &recording, const std::string &options) {
  return {.jdk = jdk, .flags = {"-XX:+DisableAttachMechanism", agent_flag(recording, options)}};
}

double arrays_in(const Recording &recording) {
  return recording.collapsed({"--event", "alloc", "--value", "objects"}).under("Server[]").total();
}

class Set : public JdkTest {};
ON_JDKS_FROM(11, Set);

// The arrays are so much larger than the intervals that each is sampled.
TEST_P(Set, ChangesOneSourceWithNoGapInTheOther) {
  Recording recording;
  RunningJvm jvm(with_agent(jdk(), recording, "cpu=1ms,alloc=4k"));
  double cpu = 0, arrays = 0;
  auto phase = [&](const Strings &flags, bool has_cpu, bool has_alloc) {
    jvm.process.send("burn 40 meanwhile");
    jvm.control("set", flags);
    jvm.obey("burn", 0);
    if (flags[0] == "--alloc") cpu += jvm.process.so_far().fact("meanwhile");
    double used = jvm.obey("burn", 120);
    jvm.obey("allocate", 100);
    cpu += has_cpu ? used : 0;
    arrays += has_alloc ? 100 : 0;
  };
  phase({"--alloc", "off"}, true, false);
  phase({"--alloc", "8k"}, true, true);
  phase({"--alloc", "2k", "--cpu", "3ms"}, true, true);
  jvm.control("set", {"--cpu", "off"});
  jvm.obey("burn", 200);
  jvm.obey("allocate", 100);
  jvm.control("set", {"--cpu", "500us"});
  cpu += jvm.obey("burn", 120);
  EXPECT_TRUE(jvm.is_unharmed());

  EXPECT_SAMPLED_WITHIN_PERCENT(recording.cpu_ns().under("Server.burn").total(), cpu, 10,
                                recording.stalled_ns("main"));
  EXPECT_NEAR(arrays_in(recording), arrays + 100, 10);
  Json info(recording.ask("info", {"--json"}));
  EXPECT_EQ(info["jvms"].size(), 1);
  EXPECT_TRUE(recording.ask("info").contains("alloc=off")) << recording.ask("info");
}

TEST(Status, TellsWhatIsInForce) {
  Recording recording;
  RunningJvm jvm(with_agent(jdks().back(), recording, "service=shop,alloc=off"));
  std::string text = jvm.control("set", {"--cpu", "2ms", "--budget", "12.5%", "-d", "1h"}).out;
  for (const char *line :
       {"cpu     every 2ms\n", "alloc   off\n", "budget  12.5%", "service shop"}) {
    EXPECT_TRUE(text.contains(line)) << line << text;
  }
  Json status = jvm.status();
  EXPECT_EQ(status["folder"].text(), recording.folder);
  EXPECT_EQ(status["budget"]["percent"].number(), 12.5);
  EXPECT_WITHIN_PERCENT(status["remaining_ns"].number(), 3600e9, 2);
  EXPECT_GT(status["cost"]["total_ns"].number(), 0);
  EXPECT_EQ(status["memory"]["limit_bytes"].number(), 64 << 20);
  EXPECT_TRUE(jvm.control("stop").out.contains(recording.folder));
  EXPECT_TRUE(jvm.control("stop").out.contains("was not being recorded"));
  EXPECT_TRUE(jvm.is_unharmed());
}

// Without the files that the JVM itself opens for a moment.
Strings descriptors(const RunningJvm &jvm) {
  Strings targets;
  for (const std::string &name : jvm.entries("fd")) {
    std::error_code closed;
    std::string target = std::filesystem::read_symlink("/proc/" + jvm.pid + "/fd/" + name, closed);
    if (!closed && !target.starts_with("/sys/") && !target.starts_with("/proc/")) {
      targets.push_back(target);
    }
  }
  return targets;
}

TEST(Stop, ReleasesTimersAndDescriptors) {
  RunningJvm jvm;
  jvm.control("attach");
  jvm.obey("burn", 10);
  jvm.control("stop");
  Strings idle = descriptors(jvm);
  EXPECT_EQ(std::ranges::count_if(idle,
                                  [](const std::string &target) {
                                    return target.contains("perf_event") ||
                                           target.ends_with(".dunlin");
                                  }),
            0);
  for (std::string engine : {"timer", "auto"}) {
    jvm.control("set", {"--engine", engine});
    jvm.obey("burn", 30);
    EXPECT_GT(descriptors(jvm).size(), idle.size());
    EXPECT_TRUE(engine != "timer" || !read_file("/proc/" + jvm.pid + "/timers").empty());
    jvm.control("stop");
    EXPECT_EQ(descriptors(jvm), idle);
    EXPECT_EQ(read_file("/proc/" + jvm.pid + "/timers"), "");
  }
  EXPECT_TRUE(jvm.is_unharmed());
}

TEST(Sources, SetShowsThoseForRequestsAndSaysWhichCannotStart) {
  Recording recording;
  RunningJvm jvm(with_agent(jdks().back(), recording, "memory=4m"));
  Outcome outcome = jvm.control("set", {"--preset", "latency", "--span", "Absent.handle"});
  EXPECT_TRUE(outcome.err.contains("wall could not start: ")) << outcome;
  EXPECT_TRUE(outcome.out.contains("waits of 1ms or more")) << outcome;
  EXPECT_TRUE(outcome.out.contains("matches span=Absent.handle")) << outcome;
  Json sources = jvm.status()["sources"];
  EXPECT_EQ(sources["lock"]["threshold_ns"].number(), 1e6);
  EXPECT_EQ(sources["span"]["patterns"][0].text(), "Absent.handle");
  EXPECT_FALSE(jvm.control("set", {"--span", "off"}).out.contains("Absent"));
}

TEST(Clients, StuckAndMalformedOnesChangeNothingAndBlockNobody) {
  Recording recording;
  RunningJvm jvm(with_agent(jdks().back(), recording, "cpu=2ms"));
  Client client(jvm.pid);
  ASSERT_EQ(client.ask(REQUEST_SET, "cpu=1ms,alloc=\xff"), CLIENT_ANSWERED);
  EXPECT_TRUE(client.fact("error").contains("alloc=\\xff"));
  std::generate_n(reinterpret_cast<char *>(&client.memory()), sizeof(channel_memory),
                  std::mt19937(1));
  EXPECT_EQ(jvm.status()["sources"]["cpu"]["interval"].number(), 2e6);
  for (auto &state : client.memory().states) state = slot_state(9, SLOT_WRITING);
  EXPECT_EQ(jvm.status()["sources"]["cpu"]["interval"].number(), 2e6);
  EXPECT_TRUE(jvm.is_unharmed());
}

double resident_kib(const RunningJvm &jvm) {
  std::string status = read_file("/proc/" + jvm.pid + "/status");
  return std::stod(status.substr(status.find("RssAnon:") + 8));
}

TEST(Stop, GivesItsTablesBack) {
  Start start = with_agent(jdks().back(), Recording(), "cpu=200us,alloc=1k");
  start.flags.insert(start.flags.end(), {"-Xms128m", "-XX:+AlwaysPreTouch", "-Xint"});
  RunningJvm jvm(start);
  jvm.obey("burn", 200);
  jvm.obey("allocate", 100);
  double held_kib = jvm.status()["memory"]["bytes"].number() / 1024;
  double before = resident_kib(jvm);
  jvm.control("stop");
  double freed_kib = before - resident_kib(jvm);
  // The agent's account includes pages that it has reserved and not yet touched.
  EXPECT_GT(freed_kib, held_kib / 10);
  EXPECT_TRUE(jvm.is_unharmed());
}

TEST(Cycles, RecordEachEventOnceAndLeakNothing) {
  const long cycles = sized(50, 1000);
  Recording recording;
  Start start = with_agent(jdks().back(), Recording(), "alloc=4k");
  start.flags.insert(start.flags.end(), {"-Xms128m", "-XX:+AlwaysPreTouch"});
  RunningJvm jvm(start);
  jvm.obey("load", 2);
  jvm.obey("allocate", 10);
  Client client(jvm.pid);
  auto ask = [&](request_verb verb, const std::string &options) {
    ASSERT_EQ(client.ask(verb, options), CLIENT_ANSWERED);
    ASSERT_EQ(client.fact("error"), "absent");
  };
  ask(REQUEST_STOP, "");
  double lost = 0, resident = 0;
  for (long i = 0; i < cycles && !HasFailure(); i++) {
    if (i == cycles / 2) resident = resident_kib(jvm);
    ask(REQUEST_SET, "cpu=500us,alloc=4k,out=" + recording.folder);
    jvm.obey("allocate", 2);
    ask(REQUEST_SET, i % 2 == 0 ? "cpu=off,alloc=8k" : "cpu=2ms,alloc=2k");
    jvm.obey("allocate", 3);
    ask(REQUEST_STOP, "");
    lost += std::stod(client.fact("lost.sites_full")) + std::stod(client.fact("lost.buffers_full"));
  }
  EXPECT_LT(resident_kib(jvm) - resident, 4096);
  EXPECT_LT(descriptors(jvm).size(), 12U);
  EXPECT_TRUE(jvm.is_unharmed());
  EXPECT_LE(arrays_in(recording), 5 * cycles);
  EXPECT_GE(arrays_in(recording) + lost, 5 * cycles);
}

TEST(Exit, IsPromptAndKeepsItsStatusWhileCommandsRace) {
  for (long round = 0; round < sized(1, 10); round++) {
    for (auto [way, status] : {std::pair{"return", 0}, {"exit", 3}, {"halt", 4}, {"term", 143}}) {
      Recording recording;
      RunningJvm jvm(with_agent(status % 2 == 0 ? jdks().back() : jdks().front(), recording, ""));
      jvm.obey("load", 1);
      Client client(jvm.pid);
      std::atomic<int> answers = 0;
      std::jthread commands([&](const std::stop_token &ending) {
        for (int i = 0; !ending.stop_requested(); i++) {
          answers += client.ask(i % 3 == 2 ? REQUEST_STOP : REQUEST_SET,
                                (i % 3 == 0 ? "cpu=200us,out=" : "cpu=1ms,out=") + recording.folder,
                                100 * MILLISECOND) == CLIENT_ANSWERED;
        }
      });
      ASSERT_TRUE(eventually([&] { return answers > 6 + round; }));
      if (status == 143) {
        jvm.process.signal(SIGTERM);
        eventually([&] { return read_file("/proc/" + jvm.pid + "/stat").contains(") Z "); });
      } else if (status != 0) {
        jvm.process.send(way + (" " + std::to_string(status)) + " never");
      }
      Outcome outcome = jvm.process.finish();
      EXPECT_EQ(outcome.status, status) << way << outcome;
    }
  }
}

TEST(Setting, GoesBackAlthoughTheWorkingFolderHasGone) {
  std::string folder = scratch_folder();
  RunningJvm jvm({.flags = {"-agentpath:" + agent_path()}, .setup = "cd " + folder});
  jvm.control("set", {"--cpu", "1ms", "--duration", "1s"});
  EXPECT_TRUE(eventually([&] { return run({"rm", "-rf", folder}).status == 0; }));
  EXPECT_TRUE(
      eventually([&] { return jvm.status()["sources"]["cpu"]["interval"].number() == 10e6; }));
  jvm.control("set", {"--depth", "100"});
  EXPECT_EQ(jvm.state(), "recording");
}

TEST(Setting, KeepsRecordingWhenANewRunCannotStart) {
  Recording recording;
  RunningJvm jvm({.flags = {agent_flag(recording)}});
  std::string mapped = split(read_file("/proc/" + jvm.pid + "/statm"), ' ')[0];
  output_of({"prlimit", "--pid", jvm.pid,
             "--as=" + std::to_string(std::stol(mapped) * 4096 + (1L << 30))});
  EXPECT_TRUE(refuses(jvm.attempt("set", {"--memory", "64g"}), "no memory"));
  EXPECT_EQ(jvm.state(), "recording");
  EXPECT_TRUE(jvm.is_unharmed());
}

TEST(Setting, WithoutADurationOutlastsATimedStart) {
  Recording recording;
  RunningJvm jvm({.flags = {agent_flag(recording)}});
  jvm.control("stop");
  jvm.control("set", {"--out", recording.folder, "--cpu", "1ms", "--duration", "2s"});
  jvm.control("set", {"--out", recording.folder, "--alloc", "off"});
  EXPECT_TRUE(
      eventually([&] { return jvm.status()["sources"]["cpu"]["interval"].number() == 10e6; }));
  EXPECT_EQ(jvm.state(), "recording");
}

}  // namespace
