#include <filesystem>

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
  expect_main_job(system.root + "/usr/bin/dunlin");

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
