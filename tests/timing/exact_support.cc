#include "tests/timing/exact_support.h"

namespace {

bool is_inside(const std::string &main_class, const std::string &name) {
  return name.starts_with(main_class + ".") || name.starts_with(main_class + "$");
}

std::string without(const std::string &main_class, const std::string &name) {
  return is_inside(main_class, name) ? name.substr(main_class.size() + 1) : name;
}

std::string main_class_of(const std::string &program) {
  return program.substr(0, program.find(' '));
}

}  // namespace

Launch timed(const Strings &programs, const std::string &options, const Strings &flags) {
  Launch launch = {.options = "time=!*Untimed*", .flags = flags, .program = {"Series"}};
  for (const std::string &program : programs) {
    launch.program.push_back(program);
    std::string pattern = ",time=" + main_class_of(program) + "*";
    if (!launch.options.contains(pattern)) launch.options += pattern;
  }
  if (!options.empty()) launch.options += "," + options;
  std::string class_path = runfile(launch.jar);
  for (const char *jar : {"exact_programs.jar", "java25_programs.jar"}) {
    class_path += ":" + runfile(std::string("tests/timing/exact_programs/") + jar);
  }
  launch.flags.insert(launch.flags.end(), {"-cp", class_path});
  return launch;
}

Timing Timing::of(const std::string &other_class) const {
  return {recording, other_class};
}

Timing Timing::of_program(const std::string &program) const {
  return {recording, main_class_of(program), program};
}

Timing Timing::of_threads(const std::string &pattern) const {
  return {recording, main_class, pattern};
}

Values Timing::contexts(const std::string &value, const Strings &selectors) const {
  Strings arguments = {"--event", "time", "--thread", threads, "--value", value};
  arguments.insert(arguments.end(), selectors.begin(), selectors.end());
  Values values;
  for (const Stack &stack : recording.collapsed(arguments).stacks) {
    if (!is_inside(main_class, stack.frames.back())) continue;
    std::string context;
    for (const std::string &frame : stack.frames) {
      context += (context.empty() ? "" : ";") + without(main_class, frame);
    }
    if (stack.value != 0) values[context] += stack.value;
  }
  return values;
}

std::map<std::string, Json> Timing::methods(const Strings &selectors) const {
  Strings arguments = {"--event", "time", "--thread", threads, "--cutoff", "0", "--json"};
  arguments.insert(arguments.end(), selectors.begin(), selectors.end());
  Json rows = Json(recording.ask("report", arguments))["rows"];
  std::map<std::string, Json> by_name;
  for (int i = 0; i < rows.size(); i++) {
    std::string name = rows[i]["name"].text();
    if (is_inside(main_class, name)) by_name.emplace(without(main_class, name), rows[i]);
  }
  return by_name;
}

double Timing::self(const std::string &method, const std::string &value) const {
  return methods().at(method)["self_values"][value].number();
}

double Timing::total(const std::string &method, const std::string &value) const {
  return methods().at(method)["total_values"][value].number();
}

Values Timing::calls_per_method() const {
  return contexts("calls", {"--frames", "1"});
}

Values Timing::calls_not_ended() const {
  Values open;
  for (const auto &[name, row] : methods()) {
    double ended = row["latency"].is_null() ? 0 : row["latency"]["count"].number();
    if (row["calls"].number() != ended) open[name] = row["calls"].number() - ended;
  }
  return open;
}

Json Timing::info() const {
  return Json(recording.ask("info", {"--json"}))["jvms"][0]["timing"];
}

double Timing::fact(const std::string &name) const {
  return recording.jvm.fact(name);
}

testing::AssertionResult Timing::agrees(const std::string &name, double ns, double percent) const {
  double least = fact(name + ".inside");
  double most = fact(name + ".outside");
  if (ns >= least * (1 - percent / 100) && ns <= most * (1 + percent / 100)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << name << " is " << ns << ", not " << least << " to " << most;
}

Timing TimingTest::time(const Strings &programs, const std::string &options,
                        const Strings &flags) const {
  Timing timing = {profile(timed(programs, options, flags)), main_class_of(programs.at(0))};
  EXPECT_EQ(warnings(timing.recording.jvm), Strings{});
  return timing;
}
