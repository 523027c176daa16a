// Probes go in and come out of running JVMs.
#include <algorithm>
#include <csignal>
#include <fstream>
#include <map>
#include <set>

#include "tests/control/running_jvm.h"

namespace {

using Calls = std::map<std::string, double>;

constexpr double kPrice = 18;
const Strings kOff = {"--time", "off"};
const Strings kShop = {"--time", "shop.*"};

std::string jar() {
  return runfile("tests/switching/shopkeeper.jar");
}

std::string folder_of(const std::string &path) {
  return path.substr(0, path.rfind('/'));
}

Start shopkeeper(int jdk, Strings flags) {
  flags.push_back("-Djava.library.path=" + folder_of(jar()));
  if (jdk >= 25) flags.push_back("--enable-native-access=ALL-UNNAMED");
  if (const char *outputs = getenv("TEST_UNDECLARED_OUTPUTS_DIR")) {
    flags.push_back(std::string("-XX:ErrorFile=") + outputs + "/hs_err_pid%p.log");
  }
  return {.jdk = jdk,
          .flags = flags,
          .class_path = jar() + ":" + getenv("KOTLIN_JAR") + ":" + getenv("SCALA_JAR"),
          .main_class = "Shopkeeper"};
}

Calls contexts(const Recording &recording, Strings selectors = {}) {
  selectors.insert(selectors.end(), {"--event", "time", "--value", "calls"});
  Calls calls;
  for (const Stack &stack : recording.collapsed(selectors).stacks) {
    std::string context;
    for (const std::string &frame : stack.frames) context += (context.empty() ? "" : ";") + frame;
    if (stack.value != 0) calls[context] += stack.value;
  }
  return calls;
}

Calls methods(const Recording &recording) {
  return contexts(recording, {"--frames", "1"});
}

Calls sales(double count) {
  return {{"shop.Cart.sell", count},
          {"shop.Cart.sell;shop.Cart.<init>", count},
          {"shop.Cart.sell;shop.Cart.add", 2 * count},
          {"shop.Cart.sell;shop.Cart.total", count},
          {"shop.Cart.sell;shop.Cart.total;shop.Tax.rate", 2 * count}};
}

Json timing_info(const Recording &recording) {
  return Json(recording.ask("info", {"--json"}))["jvms"][0]["timing"];
}

// A line for each name, such as "native shop.Cart.neverBound()V".
std::string skipped(const Recording &recording) {
  Json kinds = timing_info(recording)["skipped"];
  std::string lines;
  for (int i = 0; i < kinds.size(); i++) {
    EXPECT_NE(kinds[i]["reason"].text(), "");
    for (int j = 0; j < kinds[i]["names"].size(); j++) {
      lines += kinds[i]["kind"].text() + " " + kinds[i]["names"][j].text() + "\n";
    }
  }
  return lines;
}

bool is_timing(const RunningJvm &jvm) {
  return jvm.status()["sources"]["time"]["patterns"].size() > 0;
}

bool has_settled_off(const RunningJvm &jvm) {
  return jvm.control("status").out.contains("  time    off\n");
}

bool is_switching(const RunningJvm &jvm) {
  return std::ranges::any_of(jvm.entries("task"), [&](const std::string &thread) {
    std::string name;
    return getline(std::ifstream("/proc/" + jvm.pid + "/task/" + thread + "/comm"), name) &&
           name == "Dunlin switch";
  });
}

Command in_background(const RunningJvm &jvm, const std::string &command, Strings flags) {
  flags.insert(flags.begin(), {dunlin_path(), command, jvm.pid});
  return {.arguments = flags};
}

// The costly tests take the oldest and the newest JDK, and the soak takes all.
std::vector<int> outer_jdks() {
  std::set<int> outer = {jdks().front(), jdks().back()};
  return sized(0, 1) != 0 ? jdks() : std::vector<int>(outer.begin(), outer.end());
}

class Switching : public JdkTest {};
ON_EVERY_JDK(Switching);

class Heavy : public JdkTest {};
INSTANTIATE_TEST_SUITE_P(, Heavy, testing::ValuesIn(outer_jdks()), jdk_name);

TEST_P(Switching, CountsOnlyWhileOnAndRestoresTheCode) {
  Recording recording;
  RunningJvm jvm(shopkeeper(jdk(), {agent_flag(recording, "cpu=1ms"), "-Xcheck:jni"}));
  jvm.obey("sell", 20'000);
  double original = jvm.obey("checksum", 0);

  jvm.control("set", kShop);
  EXPECT_NE(jvm.obey("checksum", 0), original);
  EXPECT_EQ(jvm.obey("sell", 1000), 1000 * kPrice);
  Json state = jvm.status()["sources"]["time"];
  EXPECT_EQ(state["patterns"][0].text(), "shop.*");
  EXPECT_EQ(state["clock"].text(), "wall");
  EXPECT_EQ(state["classes"].number(), 3);
  Calls expected = sales(1000);
  EXPECT_EQ(contexts(recording), expected);

  jvm.control("set", {"--time", "!Cart::add(int);!Cart#total", "--clock", "both"});
  EXPECT_EQ(jvm.status()["sources"]["time"]["clock"].text(), "both");
  jvm.obey("sell", 100);
  expected["shop.Cart.sell"] += 100;
  expected["shop.Cart.sell;shop.Cart.<init>"] += 100;
  expected["shop.Cart.sell;shop.Cart.add"] += 100;
  expected["shop.Cart.sell;shop.Tax.rate"] = 200;

  jvm.control("set", {"--time", "Tax"});
  jvm.obey("sell", 10);
  expected["shop.Tax.rate"] = 20;

  jvm.control("set", kOff);
  EXPECT_EQ(jvm.obey("checksum", 0), original);
  EXPECT_TRUE(jvm.status()["sources"]["time"]["classes"].is_null());
  jvm.obey("sell", 7);

  jvm.control("set", {"--time", "Cart::new"});
  jvm.obey("sell", 3);
  expected["shop.Cart.<init>"] = 3;
  jvm.control("stop");
  EXPECT_EQ(jvm.obey("checksum", 0), original);
  EXPECT_EQ(jvm.obey("sell", 5), 5 * kPrice);
  EXPECT_TRUE(jvm.is_unharmed());
  EXPECT_FALSE(jvm.process.so_far().out.contains("WARNING")) << jvm.process.so_far();
  EXPECT_EQ(warnings(jvm.process.so_far()), Strings{});
  EXPECT_EQ(contexts(recording), expected);
}

TEST_P(Switching, ReachesEveryLoaderAfterAttachingAndListsTheRest) {
  Recording recording;
  RunningJvm jvm(shopkeeper(jdk(), {}));
  for (const char *action : {"invite", "browse", "discount", "use-jdk"}) jvm.obey(action, 1);
  jvm.control("attach", {"--out", recording.folder, "--time",
                         "shop.*, java.util.BitSet.flip(I)V; java.sql.Time.valueOf(String)",
                         "--time", "java.lang.Math.max(int, int); java.lang.Thread.getId", "--time",
                         "kotlin.*,scala.*"});
  jvm.obey("invite", 1);
  jvm.obey("visit", 10);
  jvm.obey("use-jdk", 30);
  EXPECT_EQ(jvm.obey("discount", 8), 4);
  EXPECT_EQ(jvm.obey("use-languages", 40), 40);
  EXPECT_TRUE(jvm.is_unharmed());

  Calls calls = methods(recording);
  EXPECT_EQ(calls["shop.Plugin.small"], 20);
  EXPECT_EQ(calls["java.util.BitSet.flip"], 30);
  EXPECT_EQ(calls["java.sql.Time.valueOf"], 30);
  EXPECT_EQ(calls["shop.Cart.lambda$discount$0"], 1);
  EXPECT_EQ(calls["kotlin.text.Regex.split"], 40);
  EXPECT_EQ(calls["scala.collection.immutable.Range$Inclusive.<init>"], 40);
  EXPECT_EQ(calls["scala.collection.IterableOnceOps.addString$"], 40);
  for (const char *name : {"shop.Plugin.large", "shop.Prisoner.small", "shop.Cart.browse"}) {
    EXPECT_EQ(calls[name], 0) << name;
  }
  std::string list = skipped(recording);
  for (const char *line :
       {"too_long shop.Plugin.large()V\n", "loader shop.Prisoner\n", "running shop.Cart.browse\n",
        "native shop.Cart.neverBound()V\n", "intrinsic java.lang.Math.max(II)I\n",
        "hidden shop.Cart$$Lambda", "needed_by_probes java.lang.Thread.getId()J\n"}) {
    EXPECT_TRUE(list.contains(line)) << line << " is not in\n" << list;
  }
}

// Agents see a class in the order in which they first asked to retransform.
TEST_P(Switching, WorksBeforeAndAfterAnotherAgent) {
  for (bool goes_first : {true, false}) {
    SCOPED_TRACE(goes_first ? "Dunlin first" : "Dunlin last");
    Recording recording;
    std::string flag = goes_first ? "-Djdk.attach.allowAttachSelf=true" : "-javaagent:" + jar();
    RunningJvm jvm(shopkeeper(jdk(), {agent_flag(recording), flag}));
    EXPECT_EQ(jvm.obey("is-caramel", 0), !goes_first);
    jvm.control("set", {"--time", "shop.*,!*.flavour"});
    if (goes_first) jvm.obey("attach-rival", std::stoi(jvm.pid));
    jvm.obey("sell", 1);
    EXPECT_EQ(jvm.obey("retransform", 0), goes_first);
    jvm.obey("sell", 10);
    if (!goes_first) jvm.obey("redefine", 0);
    jvm.obey("sell", 100);
    EXPECT_EQ(jvm.obey("is-caramel", 0), 1);
    jvm.control("set", kOff);
    EXPECT_EQ(jvm.obey("is-caramel", 0), 1);
    EXPECT_EQ(jvm.obey("retransform", 0), 0);
    EXPECT_TRUE(jvm.is_unharmed());
    EXPECT_EQ(contexts(recording), sales(111));
  }
}

TEST_P(Switching, KeepsTheTreeBalancedThroughCyclesUnderLoad) {
  Recording recording;
  RunningJvm jvm(shopkeeper(jdk(), {agent_flag(recording, "cpu=1ms")}));
  double original = jvm.obey("checksum", 0);
  jvm.obey("load", 0);
  long cycles = sized(jdk() == jdks().back() ? 200 : 8, 200);
  for (long cycle = 0; cycle < cycles; cycle++) {
    jvm.control("set", kShop);
    jvm.obey("grow", 5);
    jvm.control("set", kOff);
  }
  EXPECT_EQ(jvm.obey("checksum", 0), original);
  EXPECT_TRUE(jvm.is_unharmed());

  const std::string root = "shop.Tree.root", branch = "shop.Tree.branch", leaf = "shop.Tree.leaf";
  const std::string whole = root + ";" + branch + ";" + leaf;
  EXPECT_EQ(contexts(recording, {"--thread", "main"}),
            (Calls{{root, 5 * cycles}, {root + ";" + branch, 10 * cycles}, {whole, 10 * cycles}}));
  // A call that began before a switch is missing from the top of its callees' contexts.
  Calls load = contexts(recording, {"--thread", "load"});
  for (const auto &[context, calls] : load) EXPECT_TRUE(whole.contains(context)) << context;
  EXPECT_GT(load[whole], 0);
  EXPECT_EQ(timing_info(recording)["peak_depth"].number(), 3);
  EXPECT_EQ(timing_info(recording)["repaired_exits"].number(), 0);
}

TEST_P(Heavy, TimesEverythingFromTheStartAndLive) {
  Recording recording;
  RunningJvm jvm(shopkeeper(jdk(), {agent_flag(recording, "time=*"), "-Xcheck:jni",
                                    "-XX:TieredStopAtLevel=" + std::to_string(sized(1, 4))}));
  EXPECT_EQ(jvm.obey("sell-on-threads", 200), 200 * kPrice);
  double probed = jvm.obey("checksum-jdk", 0);
  jvm.control("set", kOff);
  EXPECT_NE(jvm.obey("checksum-jdk", 0), probed);
  jvm.obey("sell-on-threads", 7);
  jvm.obey("load", 0);
  jvm.control("set", {"--time", "*"});
  EXPECT_EQ(jvm.obey("sell-on-threads", 100), 100 * kPrice);
  Json status = jvm.status();
  EXPECT_GT(status["sources"]["time"]["methods"].number(), 5000);
  EXPECT_GT(status["memory"]["bytes"].number(), 0);
  EXPECT_TRUE(jvm.is_unharmed());
  EXPECT_FALSE(jvm.process.so_far().out.contains("WARNING")) << jvm.process.so_far();
  EXPECT_EQ(warnings(jvm.process.so_far()), Strings{});
  Calls calls = methods(recording);
  EXPECT_EQ(calls["shop.Cart.sell"], 300);
  EXPECT_EQ(calls["shop.Tax.rate"], 600);
  EXPECT_GE(calls["java.util.concurrent.FutureTask.run"], 300);
  EXPECT_GT(recording.counter("cost.thread_ns"), recording.counter("time.switch_cpu_ns"));
}

TEST_P(Heavy, LeavesJavacsOutputAsItWas) {
  Recording recording;
  std::string source = runfile("tests/switching/programs/Shopkeeper.java");
  auto compile = [&](Strings words) {
    std::string out = scratch_folder();
    words.insert(words.begin(), {java_path(jdk()) + "c", "-J-XX:TieredStopAtLevel=1", "-g", "-d",
                                 out, "-sourcepath", folder_of(source), source});
    output_of(words);
    std::map<std::string, std::string> files;
    for (const std::string &path : files_in(out)) files[path.substr(out.size())] = read_file(path);
    return files;
  };
  auto plain = compile({});
  EXPECT_GE(plain.size(), 7);
  EXPECT_TRUE(compile({"-J" + agent_flag(recording, "time=com.sun.tools.javac.*")}) == plain);
  Calls calls = methods(recording);
  EXPECT_EQ(calls["com.sun.tools.javac.jvm.ClassWriter.writeClass"], plain.size());
  EXPECT_GT(calls.size(), 2000);
}

TEST_P(Heavy, EndsAsAskedInTheMiddleOfASwitch) {
  for (const auto &[ending, status] :
       std::map<std::string, int>{{"return", 0}, {"exit", 3}, {"halt", 3}, {"signal", 143}}) {
    Recording recording;
    RunningJvm jvm(shopkeeper(jdk(), {agent_flag(recording, "time=Cart.sell")}));
    jvm.obey("sell", 5);
    Process set(in_background(jvm, "set", {"--time", "*"}));
    // Too late is no failure: the set-up only makes it likely that classes are being rewritten.
    ASSERT_TRUE(eventually([&] { return is_switching(jvm) || !set.so_far().out.empty(); }));
    if (ending == "signal") {
      jvm.process.signal(SIGTERM);
      eventually([&] { return read_file("/proc/" + jvm.pid + "/stat").contains(") Z "); });
    } else if (ending != "return") {
      jvm.process.send(ending + " 3 never");
    }
    Outcome outcome = jvm.process.finish();
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_FALSE(set.finish().timed_out);
    EXPECT_EQ(methods(recording)["shop.Cart.sell"], 5) << ending;
  }
}

// One JVM of the newest JDK.
class Live : public testing::Test {
 protected:
  Recording recording;
  RunningJvm jvm{shopkeeper(jdks().back(), {agent_flag(recording, "cpu=1ms")})};

  void await_message(const Process &command, const std::string &text) {
    ASSERT_TRUE(eventually([&] { return command.so_far().err.contains(text); }))
        << command.so_far();
  }
};

TEST_F(Live, RecordsThroughAStalledSwitchAndStartsTheDurationAfterIt) {
  jvm.obey("invite-staller", 0);
  double original = jvm.obey("checksum", 0);
  Process set(in_background(jvm, "set", {"--time", "shop.*", "--duration", "1h"}));
  jvm.obey("await-stall", 0);
  double cpu = jvm.obey("sell-for", 200);
  await_message(set, "still rewriting classes");
  EXPECT_TRUE(jvm.control("status").out.contains("off; classes are being rewritten"));
  EXPECT_GT(jvm.status()["remaining_ns"].number(), 3597e9);
  EXPECT_GT(recording.cpu_ns("main").total(), cpu * 0.8);
  jvm.obey("end-stall", 0);
  EXPECT_EQ(set.finish().status, 0);
  jvm.obey("sell", 4);
  jvm.control("stop");
  EXPECT_EQ(jvm.obey("checksum", 0), original);
  EXPECT_TRUE(jvm.is_unharmed());
  EXPECT_EQ(contexts(recording), sales(4));
}

TEST_F(Live, StopsAndExitsWhileASwitchIsStalled) {
  jvm.obey("invite-staller", 0);
  Process set(in_background(jvm, "set", kShop));
  jvm.obey("await-stall", 0);
  Process stop(in_background(jvm, "stop", {}));
  await_message(stop, "still rewriting classes");
  EXPECT_EQ(jvm.state(), "stopped");
  EXPECT_TRUE(jvm.is_unharmed());
  for (Process *command : {&set, &stop}) EXPECT_TRUE(refuses(command->finish(), "has ended"));
}

TEST_F(Live, GoesBackWhenTheTimeIsUp) {
  double original = jvm.obey("checksum", 0);
  jvm.control("set", {"--time", "shop.*", "--duration", "50ms"});
  ASSERT_TRUE(eventually([&] { return has_settled_off(jvm); }));
  EXPECT_EQ(jvm.obey("checksum", 0), original);

  jvm.control("set", {"--time", "Tax"});
  jvm.obey("load", 0);
  Outcome outcome = jvm.control("attach", {"--time", "Tree", "--duration", "300ms"});
  EXPECT_TRUE(outcome.err.contains("shop.Tree.leaf")) << outcome;
  ASSERT_TRUE(eventually(
      [&] { return jvm.control("status").out.contains("Tax; 2 methods in 1 class\n"); }));
  jvm.obey("sell", 6);

  // A new run takes the patterns along.
  Recording next;
  jvm.control("set", {"--out", next.folder});
  jvm.obey("sell", 1);
  EXPECT_TRUE(jvm.is_unharmed());
  EXPECT_EQ(methods(recording)["shop.Tax.rate"], 12);
  EXPECT_EQ(methods(next), (Calls{{"shop.Tax.rate", 2}}));
}

TEST_F(Live, WarnsOfAPatternOnlyWhileItMatchesNothing) {
  EXPECT_TRUE(refuses(jvm.attempt("set", {"--time", "!Cart"}), "only excludes"));
  EXPECT_TRUE(refuses(jvm.attempt("set", {"--time", "shop/"}), "a * may be missing", 2));
  Outcome outcome = jvm.control("set", {"--time", "Cart.total,Cart.totl,Prisoner"});
  EXPECT_TRUE(outcome.err.contains("warning: No method")) << outcome;
  jvm.obey("sell", 1);
  jvm.obey("invite", 0);
  Json status = jvm.status();
  EXPECT_TRUE(status["notes"]["time.unmatched"].text().contains("matches time=Cart.totl. "));
  EXPECT_EQ(status["sources"]["time"]["methods"].number(), 1);
  outcome = jvm.control("set", kOff);
  EXPECT_FALSE((outcome.out + outcome.err).contains("No method")) << outcome;
  EXPECT_TRUE(jvm.is_unharmed());
  EXPECT_TRUE(jvm.process.so_far().err.contains("matches time=Cart.totl. "));
  EXPECT_TRUE(timing_info(recording)["unmatched"].text().contains("time=Cart.totl"));
}

TEST_F(Live, SamplesMeanwhileAndLetsTheBudgetEndTiming) {
  double original = jvm.obey("checksum", 0);
  jvm.control("set", kShop);
  double cpu = jvm.obey("sell-for", 400);
  jvm.control("set", {"--budget", "1%"});
  EXPECT_SAMPLED_WITHIN_PERCENT(recording.cpu_ns().under("Shopkeeper.sellFor").total(), cpu, 15,
                                recording.stalled_ns("main"));
  ASSERT_TRUE(eventually([&] { return jvm.obey("sell-for", 100) > 0 && has_settled_off(jvm); }));
  EXPECT_EQ(jvm.obey("checksum", 0), original);
  EXPECT_TRUE(jvm.status()["notes"]["time"].text().contains("breaks the budget"));

  // The cost of the earlier patterns is not held against these.
  jvm.control("set", {"--time", "Cart.discount", "--duration", "1h"});
  ASSERT_TRUE(eventually([&] { return jvm.status()["remaining_ns"].number() < 3598.8e9; }));
  EXPECT_TRUE(is_timing(jvm));
  EXPECT_TRUE(jvm.is_unharmed());
  EXPECT_TRUE(jvm.process.so_far().err.contains("Method timing was switched off"));
}

TEST_F(Live, SaysWhyTimingCannotWorkAndGoesOnSampling) {
  double original = jvm.obey("checksum", 0);
  jvm.obey("take-probes-name", 0);
  std::string state = jvm.control("set", kShop).out;
  EXPECT_TRUE(state.contains("  time    off\n") && state.contains("refuses the probes")) << state;
  EXPECT_EQ(jvm.obey("checksum", 0), original);
  double cpu = jvm.obey("sell-for", 100);
  EXPECT_TRUE(jvm.is_unharmed());
  EXPECT_GT(recording.cpu_ns("main").total(), cpu * 0.8);
}

TEST_F(Live, SaysWhenThereIsNoRoomForAllMethods) {
  double original = jvm.obey("checksum-jdk", 0);
  std::string state =
      jvm.control("set", {"--memory", "4m", "--time", "java.lang.S*,java.lang.T*"}).out;
  EXPECT_TRUE(state.contains("no room to time all")) << state;
  jvm.control("set", kOff);
  EXPECT_EQ(jvm.obey("checksum-jdk", 0), original);
  EXPECT_TRUE(jvm.is_unharmed());
}

TEST(Checking, SaysWhetherTimingWouldWork) {
  Strings check = {"check", "--java", java_path(jdks().back()), "--time", "com.shop.*"};
  Outcome outcome = dunlin(check);
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(outcome.out.contains("time    com.shop.*\n")) << outcome;
  EXPECT_FALSE(outcome.out.contains("No method")) << outcome;
}

}  // namespace
