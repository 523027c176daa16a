#include <csignal>
#include <filesystem>

#include "tests/control/running_jvm.h"

namespace {

class Attach : public JdkTest {};
ON_EVERY_JDK(Attach);

TEST_P(Attach, CoversEarlierThreadsAndCodeAgainAndAgain) {
  RunningJvm jvm({.jdk = jdk()});
  jvm.obey("burn", 150);
  for (int round = 0; round < sized(2, 10); round++) {
    Recording recording;
    jvm.control("attach", {"--out", recording.folder, "--cpu", "1ms", "--alloc", "4k"});
    double used = jvm.obey("burn", 200);
    jvm.obey("allocate", 200);
    jvm.control("stop");
    jvm.obey("burn", 50);

    Profile cpu = recording.cpu_ns().under("Server.burn");
    EXPECT_SAMPLED_WITHIN_PERCENT(cpu.total(), used, 15, recording.stalled_ns("main"))
        << recording.cpu_ns();
    EXPECT_GT(cpu.share([](const Stack &stack) {
      return stack.has_calls({"Server.main", "Server.obey", "Server.burn", "Server.spin"});
    }),
              0.85)
        << cpu;
    if (jdk() == 8) continue;
    EXPECT_WITHIN_PERCENT(recording.allocated_bytes().under("Server[]").total(), 200.0 * (1 << 18),
                          10);
  }
  EXPECT_FALSE(std::filesystem::exists("/tmp/.attach_pid" + jvm.pid));
  EXPECT_TRUE(jvm.is_unharmed());
}

TEST_P(Attach, WaitsForAJvmThatIsStarting) {
  RunningJvm jvm({.jdk = jdk(), .await_ready = false});
  jvm.control("attach");
  EXPECT_EQ(jvm.state(), "recording");
  EXPECT_TRUE(jvm.is_unharmed());
}

TEST(Attaching, NeedsNoSignalUnderXrs) {
  for (int jdk : {jdks().front(), jdks().back()}) {
    RunningJvm jvm({.jdk = jdk, .flags = {"-Xrs"}});
    jvm.control("attach");
    EXPECT_EQ(jvm.state(), "recording");
    EXPECT_TRUE(jvm.is_unharmed());
  }
}

TEST(Attaching, SeveralCommandsAtOnceSignalOnce) {
  RunningJvm jvm;
  Recording recording;
  Command command = {{dunlin_path(), "attach", jvm.pid, "--out", recording.folder}};
  Process commands[] = {Process(command), Process(command), Process(command)};
  for (Process &one : commands) EXPECT_EQ(one.finish().status, 0);
  EXPECT_TRUE(jvm.is_unharmed());
}

TEST(Attaching, ForADurationWaitsSummarisesAndLeaves) {
  RunningJvm jvm;
  jvm.obey("load", 1);
  std::string here = scratch_folder() + "/100%p";
  std::filesystem::create_directory(here);
  for (int round = 0; round < 2; round++) {
    Outcome outcome = dunlin({"attach", "--duration", "400ms", jvm.pid, "--cpu", "1ms"}, here);
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_TRUE(outcome.err.contains("profiled 1 JVM,")) << outcome;
    EXPECT_TRUE(outcome.err.contains("Server.spin")) << outcome;
    EXPECT_EQ(jvm.state(), "stopped");
  }
  EXPECT_GT(Recording{here + "/dunlin-" + jvm.pid}.cpu_samples("load").total(), 0);
  EXPECT_TRUE(jvm.is_unharmed());
}

TEST(Attaching, ADurationExpiresAfterTheCommandHasDied) {
  Recording recording;
  RunningJvm jvm({.flags = {agent_flag(recording, "cpu=20ms")}});
  auto interval = [&] { return jvm.status()["sources"]["cpu"]["interval"].number(); };
  for (int signal : {SIGKILL, SIGINT}) {
    Process command({.arguments = {dunlin_path(), "attach", jvm.pid, "--cpu=1ms", "-d", "1s"},
                     .before_exec = [] { std::signal(SIGINT, SIG_DFL); }});
    ASSERT_TRUE(eventually([&] { return command.so_far().err.contains("recording JVM"); }));
    command.signal(signal);
    EXPECT_EQ(command.finish().status, 128 + signal);
    EXPECT_EQ(interval(), 1e6);
    EXPECT_TRUE(eventually([&] { return interval() == 20e6; }));
  }
  EXPECT_TRUE(jvm.is_unharmed());
  EXPECT_EQ(Json(recording.ask("info", {"--json"}))["jvms"].size(), 1);
}

TEST(Attaching, AnAlwaysOnRecordingCarriesOnAndOutGetsACopy) {
  Recording always, copy;
  RunningJvm jvm({.flags = {agent_flag(always, "cpu=2ms")}});
  double before = jvm.obey("burn", 150);
  Process command({{dunlin_path(), "attach", jvm.pid, "--cpu=1ms", "-d60s", "-o", copy.folder}});
  ASSERT_TRUE(eventually([&] { return command.so_far().err.contains("recording JVM"); }));
  double during = jvm.obey("burn", 200);
  EXPECT_EQ(jvm.status()["folder"].text(), always.folder);
  EXPECT_TRUE(jvm.is_unharmed());

  Outcome outcome = command.finish();
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(outcome.err.contains("has ended")) << outcome;
  EXPECT_SAMPLED_WITHIN_PERCENT(copy.cpu_ns().under("Server.burn").total(), during, 15,
                                copy.stalled_ns("main"));
  EXPECT_SAMPLED_WITHIN_PERCENT(always.cpu_ns().under("Server.burn").total(), before + during, 15,
                                always.stalled_ns("main"));
  EXPECT_EQ(Json(always.ask("info", {"--json"}))["jvms"].size(), 1);
}

TEST(Attaching, RevivesAnAgentThatABadOptionStopped) {
  RunningJvm jvm({.flags = {agent_flag(Recording(), "cpu=5,onerror=continue")}});
  jvm.control("attach");
  EXPECT_EQ(jvm.state(), "recording");
  EXPECT_TRUE(jvm.is_unharmed());
}

TEST(List, ShowsEachJvmAndWhatItsAgentDoes) {
  RunningJvm jvm({.jdk = jdks().front(), .flags = {"-XX:-UsePerfData"}});
  auto listed = [&](const std::string &key) {
    Json jvms = Json(dunlin({"list", "--json"}).out)["jvms"];
    for (int i = 0; i < jvms.size(); i++) {
      if (jvms[i]["pid"].number() == std::stoi(jvm.pid)) return jvms[i][key].text();
    }
    return std::string("not listed");
  };
  EXPECT_EQ(listed("command"), "Server");
  EXPECT_TRUE(listed("java").contains(std::to_string(jdks().front()) + ".")) << listed("java");
  EXPECT_EQ(listed("state"), "absent");
  Recording recording;
  jvm.control("attach", {"--out", recording.folder});
  EXPECT_EQ(listed("state"), "recording");
  EXPECT_EQ(listed("folder"), recording.folder);
  jvm.control("stop");
  EXPECT_EQ(listed("state"), "stopped");
  EXPECT_TRUE(dunlin({"list"}).out.contains(jvm.pid + " "));
  EXPECT_TRUE(jvm.is_unharmed());
  EXPECT_EQ(listed("state"), "not listed");
}

}  // namespace
