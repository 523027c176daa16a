#include "tests/control/running_jvm.h"

#include <algorithm>
#include <filesystem>
#include <sstream>

static Strings joined(Strings first, const Strings &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Outcome dunlin(const Strings &words, const std::string &folder) {
  return run(Command{.arguments = joined({dunlin_path()}, words), .folder = folder});
}

testing::AssertionResult refuses(const Outcome &outcome, const std::string &text, int status) {
  if (outcome.status == status && outcome.err.contains(text)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "expected '" << text << "' from" << outcome;
}

std::string agent_flag(const Recording &recording, const std::string &options) {
  return "-agentpath:" + agent_path() + "=out=" + recording.folder + "," + options;
}

// The shell reads its pid from our /proc, before the set-up can mount another.
static Command command_for(const Start &start) {
  std::string script =
      "set -e; java=$1 jar=$2; shift 2; read -r pid _ </proc/self/stat\n" + start.setup +
      "\necho pid $pid; exec $prefix \"$java\" -Xmx128m -cp \"$jar\" \"$@\" " + start.main_class;
  Strings shell = {"sh", "-c", script, "sh", java_path(start.jdk), start.class_path};
  return {.arguments = joined(joined(start.wrapper, shell), start.flags),
          .environment = joined({"prefix="}, start.environment)};
}

RunningJvm::RunningJvm(const Start &start) : process(command_for(start)) {
  process.await_output(start.await_ready ? "ready" : "\n");
  pid = std::to_string(static_cast<int>(process.so_far().fact("pid")));
}

// A JVM that is killed leaves its socket in /tmp.
RunningJvm::~RunningJvm() {
  std::error_code missing;
  std::filesystem::remove("/tmp/.java_pid" + pid, missing);
}

Outcome RunningJvm::attempt(const std::string &command, const Strings &flags) const {
  return dunlin(joined({command, pid}, flags));
}

Outcome RunningJvm::control(const std::string &command, const Strings &flags) const {
  Outcome outcome = attempt(command, flags);
  if (outcome.status == 0) return outcome;
  std::ostringstream message;
  message << "a command failed:" << outcome << "\nfor" << process.so_far();
  throw std::runtime_error(message.str());
}

Json RunningJvm::status() const {
  return Json(control("status", {"--json"}).out);
}

std::string RunningJvm::state() const {
  return status()["state"].text();
}

double RunningJvm::obey(const std::string &action, int amount) {
  std::string tag = "order" + std::to_string(++orders_);
  process.send(action + " " + std::to_string(amount) + " " + tag);
  process.await_output(tag + " ");
  return process.so_far().fact(tag);
}

Strings RunningJvm::entries(const std::string &folder) const {
  Strings names;
  for (const auto &entry : std::filesystem::directory_iterator("/proc/" + pid + "/" + folder)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

testing::AssertionResult RunningJvm::is_unharmed() {
  obey("burn", 1);
  Outcome outcome = process.finish();
  if (outcome.status == 0 && !outcome.out.contains("thread dump"))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << outcome;
}
