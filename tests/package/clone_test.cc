// `tools/dev install` from a fresh clone of the last commit.
#include <filesystem>

#include "tests/package/user.h"

namespace fs = std::filesystem;

namespace {

// Returns the installed folder. The clone and what Bazel built in it are gone by then.
std::string install_from_clone(const Strings &environment) {
  std::string clone = public_folder() + "/dunlin";
  std::string installed = public_folder() + "/my tools";
  output_of({"git", "clone", "--quiet", "file://" + setting("DUNLIN_CHECKOUT"), clone});
  auto dev = [&](Strings arguments) {
    arguments.insert(arguments.begin(), {"env", "-u", "TEST_TMPDIR", clone + "/tools/dev"});
    Outcome outcome = run(Command{.arguments = arguments, .environment = environment});
    EXPECT_EQ(outcome.status, 0) << outcome;
  };
  dev({"install", installed});
  dev({"bazel", "clean", "--expunge"});
  fs::remove_all(clone);
  return installed;
}

TEST(Clone, InstallsThePortableFiles) {
  std::string installed = install_from_clone({});
  EXPECT_TRUE(fs::exists(installed + "/lib/libdunlin-urcu.so"));
  EXPECT_TRUE(fs::exists(installed + "/share/man/man1/dunlin.1"));
  EXPECT_TRUE(fs::exists(installed + "/share/java/dunlin-api.jar"));
  EXPECT_TRUE(fs::exists(installed + "/share/java/dunlin-jmh.jar"));
  expect_main_job(installed + "/bin/dunlin");
}

TEST(Clone, InstallsWithoutMicromamba) {
  std::string programs = scratch_folder();
  for (const std::string &folder : split(setting("PATH"), ':')) {
    std::error_code ignored;
    for (const auto &entry : fs::directory_iterator(folder, ignored)) {
      fs::create_symlink(fs::absolute(entry), programs / entry.path().filename(), ignored);
    }
  }
  fs::remove(programs + "/micromamba");
  std::string cache = scratch_folder();
  fs::create_directory_symlink(setting("DUNLIN_CACHE") + "/bazel", cache + "/bazel");

  std::string installed =
      install_from_clone({"PATH=" + programs, "DUNLIN_CACHE=" + cache, "JAVA_HOME=" + jdk_home()});
  EXPECT_FALSE(fs::exists(installed + "/lib/libdunlin-urcu.so"));
  EXPECT_TRUE(fs::exists(installed + "/share/java/dunlin-jmh.jar"));
  expect_main_job(installed + "/bin/dunlin");
}

}  // namespace
