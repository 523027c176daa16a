#include "tests/jmh/jmh.h"

#include <algorithm>
#include <filesystem>

namespace fs = std::filesystem;

std::string installed() {
  static const std::string folder = [] {
    fs::path root = scratch_folder() + "/my tools";
    auto copy = [&](const std::string &from, const fs::path &into) {
      fs::create_directories(root / into);
      fs::copy_file(from, root / into / fs::path(from).filename());
    };
    copy(dunlin_path(), "bin");
    copy(agent_path(), "lib");
    copy(runfile("tools/jmh/dunlin-jmh.jar"), "share/java");
    return root.string();
  }();
  return folder;
}

Outcome JmhTest::jmh(const std::string &arguments, const Strings &more) const {
  std::string path = jar_;
  for (const char *jar : {"tests/jmh/benchmarks.jar", "tools/jmh/jmh-core.jar",
                          "tests/jmh/jopt-simple.jar", "tests/jmh/commons-math3.jar"}) {
    path += ":" + runfile(jar);
  }
  // The fixed mode saves JMH a JVM of its own to find one.
  Strings words = {java_path(jdk()),
                   "-Djava.io.tmpdir=" + temporary_,
                   "-Djmh.blackhole.mode=FULL_DONTINLINE",
                   "-cp",
                   path,
                   "org.openjdk.jmh.Main"};
  for (const std::string &word : split(arguments, ' ')) words.push_back(word);
  words.insert(words.end(), more.begin(), more.end());
  for (const Strings &usual :
       {Strings{"-f", "1"}, {"-wi", "0"}, {"-i", "1"}, {"-w", "100ms"}, {"-r", "100ms"}}) {
    if (std::ranges::count(words, usual[0]) == 0)
      words.insert(words.end(), usual.begin(), usual.end());
  }
  Outcome outcome =
      run(Command{.arguments = words, .environment = environment_, .folder = folder_});
  for (const auto &entry : fs::directory_iterator(temporary_)) {
    EXPECT_FALSE(entry.path().filename().string().starts_with("dunlin")) << entry << " was left";
  }
  return outcome;
}

Strings JmhTest::folders(const std::string &dir) const {
  Strings names;
  std::error_code absent;
  for (const auto &entry : fs::directory_iterator(folder_ + "/" + dir, absent)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

Recording JmhTest::only_recording(const std::string &dir) const {
  Strings names = folders(dir);
  if (names.size() != 1)
    throw std::runtime_error("the folders are " + testing::PrintToString(names));
  return {.folder = folder_ + "/" + dir + "/" + names[0]};
}
