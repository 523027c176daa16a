// What the shipped programs ask of the host, and what they share with the application.
#include <filesystem>
#include <regex>
#include <set>

#include "tests/package/user.h"

namespace fs = std::filesystem;

namespace {

using Names = std::set<std::string>;

// The first group of each match.
Names matches(const std::string &text, const std::string &pattern) {
  Names found;
  std::regex expression(pattern);
  for (std::sregex_iterator at(text.begin(), text.end(), expression), end; at != end; ++at) {
    found.insert((*at)[1]);
  }
  return found;
}

std::string agent() {
  return unpacked_tarball() + "/lib/libdunlin.so";
}

Strings programs() {
  Strings files = files_in(unpacked_tarball() + "/lib");
  files.push_back(unpacked_tarball() + "/bin/dunlin");
  return files;
}

// A JVM that burns CPU under the agent.
Strings profiled_java(const std::string &recording) {
  return {public_jdk() + "/bin/java",
          "-agentpath:" + agent() + "=cpu=1ms,alloc=16k,out=" + recording,
          "-cp",
          public_programs(),
          "Steps",
          "burn worker 200",
          "wander maker 50"};
}

// The JVM looks for its home beside /proc/self/exe, which here is the loader.
Outcome run_on_old_glibc(Strings arguments) {
  std::string libraries = setting("DUNLIN_SYSROOT") + "/lib64";
  std::string loader = public_jdk() + "/bin/ld.so";
  fs::copy_file(libraries + "/ld-2.28.so", loader, fs::copy_options::skip_existing);
  std::string jdk_libraries = fs::path(java_path(25)).parent_path().parent_path() / "lib";
  arguments.insert(arguments.begin(),
                   {loader, "--inhibit-cache", "--library-path", libraries + ":" + jdk_libraries});
  return run(Command{.arguments = arguments, .environment = {"LD_DEBUG=libs"}});
}

TEST(Libraries, NoSymbolIsNewerThanGlibc228) {
  for (const std::string &program : programs()) {
    Names versions = matches(output_of({"readelf", "-W", "-V", program}), "Name: (\\S+) +Flags");
    EXPECT_FALSE(versions.empty()) << program;
    for (const std::string &version : versions) {
      ASSERT_TRUE(version.starts_with("GLIBC_2.")) << program << " " << version;
      EXPECT_LE(std::stoi(version.substr(8)), 28) << program << " " << version;
    }
  }
}

TEST(Libraries, OnlyTheCLibraryComesFromTheHost) {
  const Names allowed = {"ld-linux-x86-64.so.2", "libc.so.6",  "libdl.so.2",       "libm.so.6",
                         "libpthread.so.0",      "librt.so.1", "libdunlin-urcu.so"};
  for (const std::string &program : programs()) {
    Names needed = matches(output_of({"objdump", "-p", program}), "NEEDED +(\\S+)");
    EXPECT_TRUE(needed.contains("libc.so.6")) << program;
    for (const std::string &name : needed) EXPECT_TRUE(allowed.contains(name)) << program << name;
  }
}

// RPATH, unlike RUNPATH, comes before the application's LD_LIBRARY_PATH. And a copy in /tmp/x must
// not load what anyone may have put into /tmp/lib.
TEST(Libraries, TheAgentLooksOnlyBesideItself) {
  EXPECT_EQ(matches(output_of({"objdump", "-p", agent()}), "RPATH +(\\S+)"), Names{"$ORIGIN"});
}

TEST(Libraries, TheAgentAndTheCommandRunOnGlibc228) {
  std::string recording = public_folder();
  Outcome jvm = run_on_old_glibc(profiled_java(recording));
  ASSERT_EQ(jvm.status, 0) << jvm;
  EXPECT_EQ(jvm.warnings(), Strings{});
  EXPECT_EQ(matches(jvm.err, "calling init: (.*/libc\\.so\\.6)"),
            Names{setting("DUNLIN_SYSROOT") + "/lib64/libc.so.6"});

  for (auto [event, method] : {std::pair{"cpu", "Work.spin"}, {"alloc", "RandomStacks."}}) {
    Outcome report = run_on_old_glibc(
        {unpacked_tarball() + "/bin/dunlin", "report", recording, "--event", event});
    EXPECT_EQ(report.status, 0) << report;
    EXPECT_TRUE(report.out.contains(method)) << report;
  }
}

TEST(Libraries, NoneIsSharedWithAnApplicationThatHasItsOwn) {
  Outcome jvm = run(Command{
      .arguments = profiled_java(public_folder()),
      .environment = {"LD_PRELOAD=liburcu-mb.so.8 liburcu-cds.so.8 libzstd.so.1", "LD_BIND_NOW=1",
                      "LD_DEBUG=bindings"},
  });
  ASSERT_EQ(jvm.status, 0);
  ASSERT_TRUE(jvm.err.contains("/liburcu-mb.so.8 [0]: normal symbol `urcu_mb_gp'"));
  const std::regex binding(R"(binding file .*/(\S+) \[0\] to .*/(\S+) \[0\])");
  Names providers;
  for (const std::string &line : split(jvm.err, '\n')) {
    std::smatch files;
    if (!line.contains("libdunlin") || !std::regex_search(line, files, binding)) continue;
    EXPECT_TRUE(files.str(1).starts_with("libdunlin")) << line;
    providers.insert(files[2]);
  }
  EXPECT_TRUE(providers.contains("libdunlin-urcu.so"));
  for (const std::string &name : providers) {
    EXPECT_FALSE(name.starts_with("liburcu") || name.starts_with("libzstd")) << name;
  }
}

TEST(Libraries, EverythingExportedBearsDunlinsName) {
  for (const std::string &library : files_in(unpacked_tarball() + "/lib")) {
    Names symbols = matches(output_of({"nm", "-D", "--defined-only", library}), " [A-Z] (\\S+)");
    EXPECT_FALSE(symbols.empty()) << library;
    for (const std::string &name : symbols) {
      EXPECT_TRUE(name.starts_with("dunlin_") || name.starts_with("Agent_") ||
                  name.starts_with("Java_dunlin_"))
          << name;
    }
  }
}

}  // namespace
