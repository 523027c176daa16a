#include "tests/timing/exact_support.h"

namespace {

std::string without(const std::string &main_class, const std::string &name) {
  bool is_inside = name.starts_with(main_class + ".") || name.starts_with(main_class + "$");
  return is_inside ? name.substr(main_class.size() + 1) : name;
}

}  // namespace

Launch timed(const Strings &program, const std::string &options, const Strings &flags) {
  Launch launch = {.options = "time=" + program.at(0) + "*,time=!*Untimed*" +
                              (options.empty() ? "" : "," + options),
                   .flags = flags,
                   .program = program};
  std::string class_path = runfile(launch.jar);
  for (const char *jar : {"exact_programs.jar", "java25_programs.jar"}) {
    class_path += ":" + runfile(std::string("tests/timing/exact_programs/") + jar);
  }
  launch.flags.insert(launch.flags.end(), {"-cp", class_path});
  return launch;
}

Values Timing::contexts(const std::string &value, const Strings &selectors) const {
  Strings arguments = {"--event", "time", "--value", value};
  arguments.insert(arguments.end(), selectors.begin(), selectors.end());
  Values values;
  for (const Stack &stack : recording.collapsed(arguments).stacks) {
    std::string context;
    for (const std::string &frame : stack.frames) {
      context += (context.empty() ? "" : ";") + without(main_class, frame);
    }
    if (stack.value != 0) values[context] += stack.value;
  }
  return values;
}

std::map<std::string, Json> Timing::methods(const Strings &selectors) const {
  Strings arguments = {"--event", "time", "--view", "flat", "--cutoff", "0", "--json"};
  arguments.insert(arguments.end(), selectors.begin(), selectors.end());
  Json rows = Json(recording.ask("report", arguments))["rows"];
  std::map<std::string, Json> by_name;
  for (int i = 0; i < rows.size(); i++) {
    by_name.emplace(without(main_class, rows[i]["name"].text()), rows[i]);
  }
  return by_name;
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

Timing TimingTest::time(const Strings &program, const std::string &options,
                        const Strings &flags) const {
  Timing timing = {profile(timed(program, options, flags)), program.at(0)};
  EXPECT_EQ(warnings(timing.recording.jvm), Strings{});
  return timing;
}
