#include "tests/package/user.h"

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace fs = std::filesystem;

namespace {

constexpr uid_t NOBODY = 65534;

// Bazel's folder for tests lies in the builder's home.
struct PublicRoot {
  std::string path = "/tmp/dunlin-package-XXXXXX";

  PublicRoot() {
    if (mkdtemp(path.data()) == nullptr) throw std::runtime_error("cannot create " + path);
    fs::permissions(path, fs::perms{0755});
  }
  ~PublicRoot() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
};

std::string public_copy(Strings sources) {
  std::string folder = public_folder();
  sources.insert(sources.begin(), {"cp", "-RL"});
  sources.push_back(folder);
  output_of(sources);
  output_of({"chmod", "-R", "a+rX", folder});
  return folder;
}

void leave_root() {
  if (geteuid() != 0) return;
  if (setgroups(0, nullptr) != 0 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0) _exit(126);
}

}  // namespace

std::string setting(const char *name) {
  const char *value = getenv(name);
  if (value == nullptr) throw std::runtime_error(std::string(name) + " is unset; use tools/dev");
  return value;
}

std::string public_folder() {
  static PublicRoot root;
  static int count = 0;
  std::string folder = root.path + "/" + std::to_string(++count);
  fs::create_directory(folder);
  fs::permissions(folder, fs::perms::all);
  return folder;
}

std::string jdk_home() {
  return fs::canonical(java_path(25)).parent_path().parent_path();
}

std::string public_jdk() {
  std::string home = jdk_home();
  static const std::string copy = public_copy({home + "/bin", home + "/conf", home + "/lib"});
  return copy;
}

std::string public_programs() {
  static const std::string folder = public_copy({runfile("tests/jvm/programs/test_programs.jar")});
  return folder + "/test_programs.jar";
}

std::string package_file(const std::string &ending) {
  Strings files = files_in(setting("DUNLIN_PACKAGES"));
  std::erase_if(files, [&](const std::string &file) { return !file.ends_with(ending); });
  if (files.size() != 1) throw std::runtime_error("expected exactly one *" + ending);
  return files[0];
}

std::string unpacked_tarball() {
  static const std::string moved = [] {
    std::string first = public_folder();
    output_of({"tar", "-C", first, "-xpf", package_file(".tar.gz")});
    std::string second = public_folder() + "/my tools";
    fs::rename(fs::directory_iterator(first)->path(), second);
    return second;
  }();
  return moved;
}

Command as_user(const Strings &arguments) {
  std::string home = public_folder();
  Command command = {.arguments = {"/usr/bin/env", "-i", "PATH=" + home, "HOME=" + home},
                     .before_exec = leave_root,
                     .folder = home};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return command;
}

void expect_main_job(const std::string &dunlin) {
  std::string recording = public_folder() + "/recording";
  Outcome profiled = run(
      as_user({dunlin, "run", "--out", recording, "--cpu", "1ms", "--", public_jdk() + "/bin/java",
               "-cp", public_programs(), "Steps", "burn worker 200"}));
  ASSERT_EQ(profiled.status, 0) << profiled;
  struct stat owner = {};
  ASSERT_EQ(stat(recording.c_str(), &owner), 0) << profiled;
  EXPECT_NE(owner.st_uid, 0U);

  Outcome report = run(as_user({dunlin, "report", recording, "--thread", "worker"}));
  EXPECT_EQ(report.status, 0) << report;
  EXPECT_TRUE(report.out.contains("Work.spin")) << report;
}
