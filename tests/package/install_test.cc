#include <filesystem>

#include "dunlin_paths.h"
#include "tests/package/user.h"

namespace fs = std::filesystem;

namespace {

// An empty system whose package database holds nothing but this version of the C library.
class System {
 public:
  explicit System(const std::string &libc_version) {
    fs::create_directories(root + "/var/lib/dpkg/info");
    write_file(root + "/var/lib/dpkg/status",
               "Package: libc6\nStatus: install ok installed\nArchitecture: amd64\n"
               "Maintainer: none\nDescription: none\nVersion: " +
                   libc_version + "\n");
  }

  Outcome dpkg(const std::string &action, const std::string &operand) const {
    return run(Command{.arguments = {"dpkg", "--root=" + root, "--log=/dev/null",
                                     "--force-not-root", "--path-include=*", action, operand},
                       .environment = {"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LC_ALL=C"}});
  }

  const std::string root = public_folder();
};

TEST(Tarball, WorksAfterAMoveToAPathWithASpace) {
  expect_main_job(unpacked_tarball() + "/bin/dunlin");
}

TEST(Tarball, PassesItsOwnCheck) {
  Outcome check =
      run(as_user({unpacked_tarball() + "/bin/dunlin", "check", "--java", public_jdk()}));
  EXPECT_EQ(check.status, 0) << check;
}

// When the tests run as root, the JVM's user cannot read the private folder, and gets a copy.
TEST(Tarball, AttachesFromAPrivateFolder) {
  std::string installed = scratch_folder();
  output_of({"tar", "-C", installed, "--strip-components=1", "-xf", package_file(".tar.gz")});
  std::string dunlin = installed + "/bin/dunlin";
  std::string recording = public_folder() + "/recording";
  Process jvm(
      as_user({"/bin/sh", "-c", R"(echo pid $$; exec "$@")", "sh", public_jdk() + "/bin/java",
               "-cp", public_programs(), "Steps", "burn before 1"}));
  jvm.await_output("before ");
  std::string pid = std::to_string(static_cast<long>(jvm.so_far().fact("pid")));

  output_of({dunlin, "attach", pid, "--out", recording, "--cpu", "1ms"});
  take_step(jvm, "burn", "worker", 200);
  output_of({dunlin, "stop", pid});
  EXPECT_EQ(jvm.finish().status, 0);
  EXPECT_TRUE(output_of({dunlin, "report", recording, "--thread", "worker"}).contains("Work.spin"));
}

TEST(Tarball, HoldsAJavaApiThatFindsItsAgent) {
  std::string recording = scratch_folder(), source = scratch_folder() + "/Counting.java";
  write_file(source, R"(class Counting {
    public static void main(String[] none) { dunlin.api.Dunlin.count("orders", 3); }
  })");
  output_of({unpacked_tarball() + "/bin/dunlin", "run", "--out", recording, "--", java_path(25),
             "-cp", unpacked_tarball() + "/share/java/dunlin-api.jar", source});
  EXPECT_EQ(output_of({unpacked_tarball() + "/bin/dunlin", "export", recording, "--event",
                       "counters", "--format", "collapsed"}),
            "Application counters;orders 3\n");
}

// JMH lists a profiler as supported once it has found the agent, and the agent has loaded.
void expect_jmh_profiler(const std::string &prefix) {
  std::string path = prefix + "/share/java/dunlin-jmh.jar:" DUNLIN_CACHE "/maven/*";
  std::string listed =
      output_of({"env", "-i", java_path(8), "-cp", path, "org.openjdk.jmh.Main", "-lprof"});
  EXPECT_TRUE(listed.contains("DunlinProfiler: Dunlin")) << listed;
}

TEST(Tarball, HoldsAJmhProfilerThatFindsItsAgent) {
  expect_jmh_profiler(unpacked_tarball());
}

// ncurses is linked in, and has to find the host's description of the terminal.
TEST(Tarball, DrawsTopInATerminal) {
  std::string dunlin = unpacked_tarball() + "/bin/dunlin";
  std::string recording = public_folder() + "/recording";
  output_of({dunlin, "run", "--out", recording, "--cpu", "1ms", "--", java_path(25), "-cp",
             public_programs(), "Steps", "burn worker 300"});
  Process terminal(Command{
      .arguments = {"script", "--quiet", "--return", "--command",
                    R"(exec "$DUNLIN" top "$RECORDING")", "/dev/null"},
      .environment = {"TERM=xterm", "LINES=40", "COLUMNS=120", "DUNLIN=" + dunlin,
                      "RECORDING=" + recording},
  });
  // A screen need not end any line.
  EXPECT_TRUE(eventually([&] { return terminal.so_far().out.contains("Work.spin"); }));
  terminal.send("q");
  Outcome outcome = terminal.finish();
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(outcome.out.contains("\033[?1049h")) << "xterm's alternate screen";
}

TEST(Tarball, NamesNoPathOfTheBuildMachine) {
  std::string cache = fs::path(setting("DUNLIN_SYSROOT")).parent_path().parent_path();
  for (const std::string &file : files_in(unpacked_tarball())) {
    EXPECT_FALSE(read_file(file).contains(cache)) << file;
  }
}

TEST(Deb, InstallsWorksAndLeavesNothing) {
  System system("2.28-10");
  Outcome installed = system.dpkg("--install", package_file(".deb"));
  ASSERT_EQ(installed.status, 0) << installed;
  EXPECT_EQ(system.dpkg("--verify", "dunlin").out, "");
  EXPECT_TRUE(fs::exists(system.root + "/usr/share/man/man1/dunlin.1.gz"));
  EXPECT_TRUE(fs::exists(system.root + "/usr/share/doc/dunlin/licences/liburcu"));
  EXPECT_TRUE(fs::exists(system.root + "/usr/share/java/dunlin-api.jar"));
  expect_main_job(system.root + "/usr/bin/dunlin");
  expect_jmh_profiler(system.root + "/usr");

  EXPECT_EQ(system.dpkg("--purge", "dunlin").status, 0);
  EXPECT_FALSE(fs::exists(system.root + "/usr"));
}

TEST(Deb, RefusesAnOlderCLibrary) {
  Outcome outcome = System("2.27-3").dpkg("--install", package_file(".deb"));
  EXPECT_NE(outcome.status, 0);
  EXPECT_TRUE(outcome.err.contains("depends on libc6 (>= 2.28)")) << outcome;
}

TEST(Deb, NamesTheLastAuthorAsMaintainer) {
  Outcome git =
      run(Strings{"git", "-C", setting("DUNLIN_CHECKOUT"), "log", "-1", "--format=%an <%ae>"});
  EXPECT_EQ(output_of({"dpkg-deb", "--field", package_file(".deb"), "Maintainer"}),
            git.status == 0 ? git.out : "unknown\n");
}

TEST(Deb, HoldsTheTarballsPrograms) {
  std::string root = public_folder();
  output_of({"dpkg-deb", "--extract", package_file(".deb"), root});
  for (const char *folder : {"/bin", "/lib"}) {
    Outcome diff =
        run(Strings{"diff", "-r", unpacked_tarball() + folder, root + "/usr/lib/dunlin" + folder});
    EXPECT_EQ(diff.status, 0) << diff;
  }
}

}  // namespace
