// Starting the agent, by hand and through the command, and taking its results elsewhere.
#include <signal.h>

#include <filesystem>
#include <map>
#include <sstream>

#include "tests/jvm/harness/json.h"
#include "tests/jvm/harness/jvm.h"

namespace {

namespace fs = std::filesystem;

// Self and total by function.
using Table = std::map<std::string, std::pair<double, double>>;

Table table_from_pprof(const Recording &recording, const std::string &event,
                       const std::string &value, const std::string &unit) {
  std::string file = scratch_folder() + "/profile.pb.gz";
  recording.ask("export", {"--format", "pprof", "--event", event, "-o", file});
  std::string top = output_of({pprof_path(), "-top", "-nodefraction=0", "-symbolize=none",
                               "-sample_index=" + value, "-unit=" + unit, file});
  Table table;
  for (const std::string &line : split(top.substr(top.find("cum%\n") + 5), '\n')) {
    std::istringstream columns(line);
    std::string self, total, percent, name;
    columns >> self >> percent >> percent >> total >> percent >> std::ws;
    std::getline(columns, name);
    table[name.substr(0, name.rfind(" (inline)"))] = {std::stod(self), std::stod(total)};
  }
  return table;
}

Table table_from_report(const Recording &recording, const std::string &event) {
  Json rows = Json(recording.ask(
      "report", {"--event", event, "--view", "flat", "--cutoff", "0", "--json"}))["rows"];
  Table table;
  for (int i = 0; i < rows.size(); i++) {
    table[rows[i]["name"].text()] = {rows[i]["self"].number(), rows[i]["total"].number()};
  }
  return table;
}

class Usage : public JdkTest {
 protected:
  // The same JVM without -agentpath, under `dunlin run`.
  Command under_run(const std::string &dunlin, const Recording &recording, const Strings &program,
                    const Strings &wrapper = {}) const {
    Command plain = command({.program = program, .agent = ""}, recording);
    plain.arguments.insert(plain.arguments.begin(), wrapper.begin(), wrapper.end());
    plain.arguments.insert(plain.arguments.begin(),
                           {dunlin, "run", "--out", recording.folder, "--cpu", "1ms", "--"});
    return plain;
  }
};
ON_EVERY_JDK(Usage);

TEST_P(Usage, WithoutOptionsRecordsIntoAFolderNamedAfterThePid) {
  Command plain = command({.flags = {"-agentpath:" + agent_path()},
                           .program = {"Steps", "wander worker 300"},
                           .agent = ""},
                          Recording());
  plain.folder = scratch_folder();
  Outcome outcome = run(plain);
  ASSERT_EQ(outcome.status, 0) << outcome;
  Recording recording = {.folder = fs::path(files_in(plain.folder).at(0)).parent_path()};
  EXPECT_EQ(recording.folder, plain.folder + "/dunlin-" + recording.property("pid"));
  EXPECT_EQ(recording.property("cpu.interval_ns"), "10000000");
  EXPECT_GT(recording.cpu_samples().under("RandomStacks.wander").total(), 0);
  if (jdk() > 8) {
    EXPECT_GT(recording.allocated_bytes().under("RandomStacks.wander").total(), 0);
  }
  EXPECT_GT(recording.counter("cost.handler_ns"), 0);
  EXPECT_GT(recording.counter("cost.thread_ns"), 0);
}

TEST_P(Usage, ABadOptionStopsTheJvmAndNamesTheNearestGoodOne) {
  for (auto [bad, good] : {std::pair{"aloc=1m", "alloc"}, std::pair{"cpu=10", "10ms"},
                           std::pair{"engine=pref", "perf"}}) {
    Recording recording;
    Outcome outcome = run(command({.options = bad, .program = {"Steps"}}, recording));
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_FALSE(outcome.out.contains("resident")) << outcome;
    ASSERT_EQ(outcome.warnings().size(), 1U) << outcome;
    EXPECT_TRUE(outcome.warnings()[0].contains(good)) << outcome;
    EXPECT_FALSE(fs::exists(recording.folder));
  }
}

TEST_P(Usage, ABadOptionCanStopOnlyTheAgent) {
  Recording recording = profile({.options = "aloc=1m,onerror=continue", .program = {"Steps"}});
  EXPECT_EQ(recording.jvm.warnings().size(), 1U) << recording.jvm;
  EXPECT_FALSE(fs::exists(recording.folder));
}

TEST_P(Usage, RunProfilesEveryJvmOfAScriptAndPassesOnItsStatus) {
  Recording recording;
  Outcome outcome = run(under_run(dunlin_path(), recording, {"Steps", "burn worker 200"},
                                  {"sh", "-c", R"("$@" && "$@" && exit 42)", "script"}));
  EXPECT_EQ(outcome.status, 42) << outcome;
  EXPECT_TRUE(outcome.err.contains("Work.spin")) << outcome;
  EXPECT_EQ(Json(recording.ask("info", {"--json"}))["jvms"].size(), 2);
  EXPECT_GE(recording.cpu_ns("worker").total(), 0.95 * 400e6);
}

TEST_P(Usage, RunPassesOnSignals) {
  Recording recording;
  Process dunlin(under_run(dunlin_path(), recording, {"Shutdown", "wait"}));
  dunlin.await_output("last ");
  dunlin.signal(SIGTERM);
  Outcome outcome = dunlin.finish();
  EXPECT_EQ(outcome.status, 128 + SIGTERM) << outcome;
  EXPECT_GE(recording.cpu_ns("last").total(), 0.95 * outcome.fact("last"));
}

TEST_P(Usage, AnInstalledCopyWorksAfterAMove) {
  std::string installed = scratch_folder() + "/first";
  std::string moved = scratch_folder() + "/moved here";
  output_of({runfile("tools/build/install.sh"), agent_path(), dunlin_path(), installed});
  fs::rename(installed, moved);
  for (const char *program : {"/bin/dunlin", "/lib/libdunlin.so"}) {
    for (const std::string &line : split(output_of({"ldd", moved + program}), '\n')) {
      bool is_glibc = !line.contains("=>") || line.contains("libc.so") || line.contains("libm.so");
      EXPECT_TRUE(is_glibc || line.contains(moved)) << program << line;
    }
  }
  Recording recording;
  Outcome outcome = run(under_run(moved + "/bin/dunlin", recording, {"Steps", "burn worker 100"}));
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_GT(recording.cpu_samples("worker").under("Work.spin").total(), 0);
}

TEST_P(Usage, PprofAgreesWithTheReport) {
  Recording recording =
      profile({.options = "cpu=1ms,alloc=64k", .program = {"Steps", "wander a 100", "burn b 100"}});
  Table cpu = table_from_report(recording, "cpu");
  EXPECT_GT(cpu["RandomStacks.turn"].second, 0);
  EXPECT_EQ(table_from_pprof(recording, "cpu", "samples", "count"), cpu);
  if (jdk() == 8) return;
  Table allocations = table_from_report(recording, "alloc");
  EXPECT_GT(allocations["byte[]"].first, 0);
  EXPECT_EQ(table_from_pprof(recording, "alloc", "alloc_space", "B"), allocations);
}

TEST(AgentLibrary, ExportsOnlyItsEntryPoints) {
  Strings symbols =
      split(output_of({"nm", "--dynamic", "--defined-only", "--format=just-symbols", agent_path()}),
            '\n');
  EXPECT_EQ(symbols, (Strings{"Agent_OnAttach", "Agent_OnLoad", "Java_dunlin_api_Agent_connect"}));
}

TEST(AgentLibrary, BindsItsSymbolsAtLoadAndIsNeverUnloaded) {
  std::string dynamic = output_of({"readelf", "--dynamic", agent_path()});
  EXPECT_TRUE(dynamic.contains("NOW")) << dynamic;
  EXPECT_TRUE(dynamic.contains("NODELETE")) << dynamic;
}

}  // namespace
