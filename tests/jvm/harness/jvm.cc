#include "tests/jvm/harness/jvm.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "dunlin_paths.h"
#include "tests/jvm/harness/json.h"

std::string agent_path() {
  return runfile("agent/libdunlin.so");
}

std::string dunlin_path() {
  return runfile("tools/dunlin/dunlin");
}

std::string java_path(int jdk) {
  return DUNLIN_JDK_PREFIX + std::to_string(jdk) + "/bin/java";
}

std::string pprof_path() {
  return DUNLIN_PPROF;
}

std::vector<int> jdks(int oldest) {
  const char *chosen = getenv("DUNLIN_JDKS");
  std::vector<int> versions;
  for (const std::string &version : split(chosen != nullptr ? chosen : "8,11,17,21,25", ',')) {
    if (std::stoi(version) >= oldest) versions.push_back(std::stoi(version));
  }
  return versions;
}

std::string jdk_name(const testing::TestParamInfo<int> &info) {
  return "Jdk" + std::to_string(info.param);
}

std::string Recording::ask(const std::string &command, const Strings &arguments) const {
  Strings words = {dunlin_path(), command, folder};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return output_of(words);
}

Profile Recording::collapsed(const Strings &selectors) const {
  Strings arguments = {"--format", "collapsed"};
  arguments.insert(arguments.end(), selectors.begin(), selectors.end());
  return Profile::parse(ask("export", arguments));
}

Profile Recording::cpu_samples(const std::string &threads) const {
  return collapsed({"--event", "cpu", "--value", "samples", "--thread", threads});
}

Profile Recording::cpu_ns(const std::string &threads) const {
  return collapsed({"--event", "cpu", "--value", "ns", "--thread", threads});
}

static double stolen_ns() noexcept {
  std::ifstream counters("/proc/stat");
  std::string label;
  double ticks = 0;
  counters >> label;
  for (int field = 0; field < 8; field++) counters >> ticks;
  return ticks * 1e9 / static_cast<double>(sysconf(_SC_CLK_TCK));
}

static const double kStolenBeforeTheTests = stolen_ns();

double Recording::stalled_ns(const std::string &threads) const {
  Profile cpu = cpu_ns(threads);
  return std::min({stolen_ns() - kStolenBeforeTheTests, cpu.total() - cpu.sampled().total(),
                   cpu.total() * 2 / 3});
}

bool is_sampled_within_percent(double sampled, double clock, double percent, double stalled) {
  double margin = clock * percent / 100;
  return sampled <= clock + margin && sampled >= clock - margin - stalled;
}

Profile Recording::allocated_bytes() const {
  return collapsed({"--event", "alloc", "--value", "bytes"});
}

std::string Recording::property(const std::string &name) const {
  return Json(ask("info", {"--json"}))["jvms"][0]["properties"][name].text();
}

double Recording::counter(const std::string &name) const {
  return Json(ask("info", {"--json"}))["jvms"][0]["counters"][name].number();
}

double take_step(const Process &jvm, const std::string &action, const std::string &thread,
                 int milliseconds) {
  jvm.send(action + " " + thread + " " + std::to_string(milliseconds));
  jvm.await_output(thread + " ");
  return jvm.so_far().fact(thread);
}

int JdkTest::jdk() const {
  return GetParam();
}

Command JdkTest::command(const Launch &launch, const Recording &recording) const {
  std::string jar = runfile(launch.jar);
  Strings words = {java_path(jdk())};
  if (!launch.agent.empty()) {
    words.push_back("-agentpath:" + launch.agent + "=out=" + recording.folder +
                    (launch.options.empty() ? "" : "," + launch.options));
  }
  words.insert(words.end(), {"-XX:-UsePerfData", "-Xmx256m", "-cp", jar,
                             "-Djava.library.path=" + jar.substr(0, jar.rfind('/'))});
  if (const char *outputs = getenv("TEST_UNDECLARED_OUTPUTS_DIR")) {
    words.push_back(std::string("-XX:ErrorFile=") + outputs + "/hs_err_pid%p.log");
  }
  if (jdk() >= 25) words.push_back("--enable-native-access=ALL-UNNAMED");
  words.insert(words.end(), launch.flags.begin(), launch.flags.end());
  words.insert(words.end(), launch.program.begin(), launch.program.end());
  return {.arguments = words, .environment = launch.environment, .before_exec = launch.before_exec};
}

Recording JdkTest::profile(const Launch &launch) const {
  Recording recording;
  recording.jvm = run(command(launch, recording));
  std::cout << "$" << recording.jvm.command << std::endl;
  if (recording.jvm.status != 0) {
    std::ostringstream message;
    message << "the JVM failed:" << recording.jvm;
    throw std::runtime_error(message.str());
  }
  return recording;
}

Strings JdkTest::warnings(const Outcome &outcome) const {
  Strings lines = outcome.warnings();
  if (jdk() == 8) {
    std::erase_if(lines, [](const std::string &line) { return line.contains("JDK 11"); });
  }
  return lines;
}
