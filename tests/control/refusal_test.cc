// What attach refuses: the target survives, and the true cause is given.
#include <csignal>
#include <filesystem>
#include <list>

#include "tests/control/running_jvm.h"

namespace {

namespace fs = std::filesystem;

std::string file_with(const std::string &content) {
  std::string path = scratch_folder() + "/file";
  write_file(path, content);
  return path;
}

// All start first, because a young JVM is given time to bring an agent of its own.
TEST(Refusal, AttachingDisabledFromAnySource) {
  const std::string flag = "-XX:+DisableAttachMechanism", quiet = "-XX:-UsePerfData";
  std::string deleted = file_with(flag);
  std::list<RunningJvm> jvms;
  for (const Start &start : std::vector<Start>{
           {.flags = {"@" + deleted}},
           {.jdk = jdks().front(), .flags = {quiet, flag}},
           {.flags = {quiet}, .environment = {"JAVA_TOOL_OPTIONS=" + flag}},
           {.flags = {quiet, "-XX:Flags=" + file_with("+DisableAttachMechanism")}},
           {.flags = {quiet, "@" + file_with("-XX:VMOptionsFile=" + file_with(flag))}},
       }) {
    jvms.emplace_back(start);
  }
  fs::remove(deleted);
  for (RunningJvm &jvm : jvms) {
    EXPECT_TRUE(refuses(jvm.attempt("attach"), "runs with " + flag));
    EXPECT_TRUE(jvm.is_unharmed());
  }
}

TEST(Refusal, DynamicAgentsDisabled) {
  RunningJvm jvm({.flags = {"-XX:-EnableDynamicAgentLoading"}});
  EXPECT_TRUE(refuses(jvm.attempt("attach"), "restart it with -XX:+EnableDynamicAgentLoading"));
  EXPECT_TRUE(jvm.is_unharmed());
}

TEST(Refusal, XrsWithoutItsSocket) {
  RunningJvm jvms[] = {RunningJvm({.jdk = jdks().front(), .flags = {"-Xrs"}}),
                       RunningJvm({.jdk = jdks().back(), .flags = {"-Xrs"}})};
  for (RunningJvm &jvm : jvms) {
    ASSERT_TRUE(eventually([&] { return fs::remove("/tmp/.java_pid" + jvm.pid); }));
    EXPECT_TRUE(refuses(jvm.attempt("attach"), "-Xrs"));
    EXPECT_TRUE(jvm.is_unharmed());
  }
}

TEST(Refusal, NotAJvmThoughItCatchesTheSignal) {
  Process shell({{"sh", "-c", "trap 'exit 9' QUIT; echo pid $$; read -r line; exit 0"}});
  shell.await_output("\n");
  std::string pid = std::to_string(static_cast<int>(shell.so_far().fact("pid")));
  for (const char *command : {"attach", "status", "set", "stop"}) {
    EXPECT_TRUE(refuses(dunlin({command, pid}), "process " + pid + " (sh) is not a JVM"));
  }
  EXPECT_EQ(shell.finish().status, 0);
}

// While the command waits for a young process to become a JVM, a real one takes over its pid.
TEST(Refusal, APidThatWasUsedAgain) {
  const char *script = R"(
    sleep 60 & first=$!
    "$0" attach $first & command=$!
    until ls -l /proc/$command/fd | grep -q "/proc/$first$"; do :; done
    kill -STOP $command; kill $first; wait $first
    echo $((first - 1)) >/proc/sys/kernel/ns_last_pid
    (exec "$1" -XX:-UsePerfData -cp "$2" Server <&3 >out) & [ $! = $first ] || exit 9
    until grep -qs ready out; do sleep 0.01; done
    kill -CONT $command; wait $command
    echo status $?
    echo agents $(grep -c libdunlin /proc/$first/maps))";
  Process shell({{"unshare", "--map-root-user", "--pid", "--fork", "--mount-proc", "sh", "-c",
                  std::string("exec 3<&0") + script, dunlin_path(), java_path(jdks().back()),
                  runfile("tests/control/server.jar")}});
  shell.await_output("agents ");
  Outcome outcome = shell.finish();
  EXPECT_EQ(outcome.fact("status"), 1);
  EXPECT_EQ(outcome.fact("agents"), 0);
  EXPECT_TRUE(outcome.err.contains("has ended")) << outcome;
}

TEST(Refusal, LeavesTheJvmUntouched) {
  RunningJvm jvm;
  Strings threads = jvm.entries("task");
  std::erase(threads, jvm.pid);
  EXPECT_TRUE(refuses(dunlin({"attach", threads[0]}), "is a thread of process " + jvm.pid));
  EXPECT_TRUE(refuses(jvm.attempt("status"), "'dunlin attach " + jvm.pid + "' loads one"));
  EXPECT_TRUE(refuses(jvm.attempt("attach", {"--cpu", "5"}), "try --cpu 5ms", 2));
  EXPECT_TRUE(refuses(jvm.attempt("attach", {"--out", file_with("") + "/rec"}), "Not a directory"));

  fs::path copy = scratch_folder();
  fs::create_directory(copy / "bin");
  fs::create_directory(copy / "lib");
  fs::copy_file(dunlin_path(), copy / "bin/dunlin");
  Strings attach = {copy / "bin/dunlin", "attach", jvm.pid};
  EXPECT_TRUE(refuses(run(attach), "cannot read the agent"));
  write_file(copy / "lib/libdunlin.so", "not a library");
  EXPECT_TRUE(refuses(run(attach), "the agent does not load"));
  fs::copy_file(fs::canonical(java_path(17)).parent_path() / "../lib/libjsig.so",
                copy / "lib/libdunlin.so", fs::copy_options::overwrite_existing);
  EXPECT_TRUE(refuses(run(attach), "is not an agent"));

  jvm.process.signal(SIGSTOP);
  ASSERT_TRUE(eventually([&] { return read_file("/proc/" + jvm.pid + "/stat").contains(") T "); }));
  EXPECT_TRUE(refuses(jvm.attempt("attach"), "kill -CONT " + jvm.pid));
  jvm.process.signal(SIGCONT);

  EXPECT_FALSE(fs::exists("/tmp/.java_pid" + jvm.pid));
  EXPECT_TRUE(jvm.is_unharmed());
}

TEST(Refusal, BadUsage) {
  EXPECT_TRUE(refuses(dunlin({"attach", "2000000000"}), "there is no process 2000000000"));
  EXPECT_TRUE(refuses(dunlin({"attach"}), "which JVM?", 2));
  EXPECT_TRUE(refuses(dunlin({"attach", "--cpu"}), "which JVM?", 2));
  EXPECT_TRUE(refuses(dunlin({"stop", "0"}), "'0' is no process id", 2));
  EXPECT_TRUE(refuses(dunlin({"stop", "--", "-1"}), "'-1' is no process id", 2));
  EXPECT_TRUE(refuses(dunlin({"status", "2000000000", "2000000001"}), "takes one pid", 2));
  EXPECT_TRUE(refuses(dunlin({"set", "2000000000", "cpu=1ms"}), "did you mean --cpu 1ms?", 2));
  EXPECT_TRUE(refuses(dunlin({"set", "2000000000", "--duration", "30"}), "--duration 30s", 2));
  EXPECT_TRUE(refuses(dunlin({"list", "all"}), "takes only flags", 2));
}

}  // namespace
