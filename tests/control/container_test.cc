// JVMs in other namespaces, and of other users.
#include <filesystem>

#include "tests/control/channel_support.h"
#include "tests/control/running_jvm.h"

namespace {

namespace fs = std::filesystem;

const char kOwner[] = "setpriv --reuid 61001 --regid 61001 --clear-groups";
const char kStranger[] = "setpriv --reuid 61002 --regid 61002 --clear-groups";

// The JVM is pid 1, has a /tmp of its own, and sees neither our agent nor our working folders.
Start in_container(int jdk, const std::string &more = "") {
  Strings wrapper = {"unshare", "--pid", "--mount", "--fork", "--kill-child"};
  if (geteuid() != 0) wrapper.push_back("--map-root-user");
  return {.jdk = jdk,
          .environment = {"agent=" + fs::canonical(agent_path()).string()},
          .wrapper = wrapper,
          .setup = R"(
            mount -t proc none /proc
            mount -t tmpfs -o mode=755 none /mnt
            mkdir /mnt/jdk
            mount --bind "${java%/bin/java}" /mnt/jdk
            install -m 644 "$jar" /mnt/server.jar
            java=/mnt/jdk/bin/java jar=/mnt/server.jar
            cd /
            for hidden in "${agent%/*}" "${TEST_TMPDIR:-/tmp}" /tmp /var/tmp /dev/shm; do
              if [ -d "$hidden" ]; then mount -t tmpfs none "$hidden"; fi
            done
          )" + more};
}

Strings leftovers(const RunningJvm &jvm, const std::string &folder) {
  Strings names = jvm.entries("root" + folder);
  std::erase_if(names, [](const std::string &name) {
    return !name.starts_with(".dunlin") && !name.starts_with(".attach");
  });
  return names;
}

void expect_records_by_default(RunningJvm &jvm, const std::string &inner_folder) {
  jvm.control("attach", {"--cpu", "1ms"});
  double used = jvm.obey("burn", 150);
  Recording recording = {jvm.status()["folder"].text()};
  EXPECT_EQ(jvm.status()["facts"]["folder"].text(), inner_folder);
  jvm.control("stop");
  EXPECT_SAMPLED_WITHIN_PERCENT(recording.cpu_ns().under("Server.burn").total(), used, 15,
                                recording.stalled_ns("main"));
  for (const char *folder : {"/tmp", "/var/tmp"}) EXPECT_EQ(leftovers(jvm, folder), Strings());
}

TEST(Container, AttachBringsTheAgentAlongAndLeavesNoTrace) {
  for (int jdk : {jdks().front(), jdks().back()}) {
    RunningJvm jvm(in_container(jdk));
    expect_records_by_default(jvm, "/tmp/dunlin-1");
    std::string maps = read_file("/proc/" + jvm.pid + "/maps");
    EXPECT_TRUE(maps.contains("/lib/libzstd.so.1 (deleted)")) << maps;
    EXPECT_TRUE(jvm.is_unharmed());
  }
}

TEST(Container, ATimedRecordingIsCopiedOut) {
  RunningJvm jvm(in_container(jdks().back()));
  jvm.obey("load", 1);
  EXPECT_TRUE(refuses(jvm.attempt("attach", {"--out", "rec"}), "a file system of its own"));
  std::string here = scratch_folder();
  Outcome outcome = dunlin({"attach", jvm.pid, "--out", "rec", "-d", "400ms", "--cpu=1ms"}, here);
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(jvm.is_unharmed());
  EXPECT_GT(Recording{here + "/rec"}.cpu_samples().under("Server.spin").total(), 0);
}

// Followed from here, the link would lead to a folder of ours.
TEST(Container, TheCopyAvoidsNoexecAndLinksStayInside) {
  std::string ours = scratch_folder();
  RunningJvm jvm(in_container(jdks().back(),
                              "mount -o remount,noexec /tmp\n"
                              "mount -t tmpfs none /var\n"
                              "mkdir -p '" +
                                  ours + "'; ln -s '" + ours + "' /var/tmp"));
  auto untouched = fs::last_write_time(ours);
  jvm.control("attach");
  EXPECT_TRUE(read_file("/proc/" + jvm.pid + "/maps").contains(ours + "/.dunlin-"));
  EXPECT_EQ(fs::last_write_time(ours), untouched);
  EXPECT_TRUE(jvm.is_unharmed());
}

TEST(Container, AReadOnlyTmpIsNamed) {
  RunningJvm jvm(in_container(jdks().back(), "mount -o remount,ro /tmp"));
  EXPECT_TRUE(refuses(jvm.attempt("attach"), "needs a /tmp that the JVM can write to"));
  EXPECT_EQ(leftovers(jvm, "/var/tmp"), Strings());
  EXPECT_TRUE(jvm.is_unharmed());
}

// Through a descriptor, since other users may not be able to enter the build's folders.
Outcome dunlin_as(const std::string &user, const std::string &words) {
  return run({"sh", "-c", "cd /; exec " + user + " /proc/self/fd/3 " + words + " 3<\"$0\"",
              dunlin_path()});
}

TEST(Users, OnlyTheOwnerAndRootAreAdmitted) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can start processes as other users";
  for (int jdk : {jdks().front(), jdks().back()}) {
    RunningJvm jvm(in_container(jdk, std::string("prefix='") + kOwner + "'"));
    EXPECT_TRUE(refuses(dunlin_as(kStranger, "attach " + jvm.pid), "belongs to user 61001"));
    EXPECT_TRUE(refuses(jvm.attempt("attach", {"--out", "/mnt/rec"}), "Permission denied"));
    expect_records_by_default(jvm, "/tmp/dunlin-1");

    EXPECT_EQ(dunlin_as(kOwner, "set " + jvm.pid).status, 0);
    EXPECT_TRUE(dunlin_as(kOwner, "list").out.contains(jvm.pid));
    EXPECT_FALSE(dunlin_as(kStranger, "list").out.contains(jvm.pid));
    EXPECT_TRUE(refuses(dunlin_as(kStranger, "stop " + jvm.pid), "belongs to user 61001"));
    Outcome reading = run({"sh", "-c", kStranger + (" head -c 1 " + channel_path(jvm.pid))});
    EXPECT_TRUE(refuses(reading, "Permission denied"));
    EXPECT_EQ(jvm.state(), "recording");
    EXPECT_TRUE(jvm.is_unharmed());
  }
}

TEST(Users, RootNeedsNoRightToTrace) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can start processes as other users";
  RunningJvm jvm(in_container(jdks().back(), std::string("prefix='") + kOwner + "'"));
  jvm.obey("load", 1);
  Recording copy;
  Outcome outcome = run({"setpriv", "--bounding-set", "-sys_ptrace", dunlin_path(), "attach",
                         jvm.pid, "--cpu=1ms", "--duration=400ms", "--out", copy.folder});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_GT(copy.cpu_samples().under("Server.spin").total(), 0);
  EXPECT_TRUE(jvm.is_unharmed());
}

}  // namespace
