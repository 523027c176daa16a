// Rewritten classes on real JVMs, with all verification on.
#include <filesystem>

#include "tests/bytecode/crafted.h"
#include "tests/jvm/harness/jvm.h"

extern "C" {
#include "agent/bytecode/rewrite.h"
}

namespace {

Strings lines_with(const Outcome &outcome, const std::string &text) {
  Strings lines = split(outcome.out, '\n');
  std::erase_if(lines, [&](const std::string &line) { return !line.contains(text); });
  return lines;
}

// What follows `start` on its line.
std::string after(const Outcome &outcome, const std::string &start) {
  Strings lines = lines_with(outcome, start + " ");
  return lines.size() == 1 ? lines[0].substr(start.size() + 1) : "not one such line";
}

std::string obstacle(rewrite_obstacle kind, const std::string &method) {
  return "obstacle " + std::to_string(kind) + " " + method;
}

class Rewritten : public JdkTest {
 protected:
  // Gives the name for Runner.
  std::string add(const ClassBuilder &type) const {
    std::filesystem::create_directories(folder_ + "/sample");
    write_file(folder_ + "/" + type.name + ".class", type.bytes());
    return type.name.substr(type.name.find('/') + 1);
  }

  // Later flags override the first ones.
  Outcome java(const std::string &agent_option, const Strings &flags, const std::string &program,
               const Strings &arguments) const {
    Strings words = {
        java_path(jdk()),
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        (jdk() == 8 ? "-Xbootclasspath/p:" : "--patch-module=java.base=") +
            runfile("tests/bytecode/stand_in.jar"),
        "-agentpath:" + runfile("tests/bytecode/librewriting_agent.so") + "=" + agent_option,
        "-cp",
        folder_ + ":" + runfile("tests/bytecode/bytecode_programs.jar")};
    words.insert(words.end(), flags.begin(), flags.end());
    words.push_back(program);
    words.insert(words.end(), arguments.begin(), arguments.end());
    Outcome outcome = run(words);
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.fact("unreadable"), 0);
    return outcome;
  }

  Outcome run_balanced(const Strings &samples, const Strings &flags = {"-Xverify:all"}) const {
    Outcome probed = java("sample/", flags, "Runner", samples);
    EXPECT_GT(probed.fact("entries"), 0);
    EXPECT_EQ(probed.fact("entries"), probed.fact("exits") + probed.fact("repairs"));
    EXPECT_EQ(probed.fact("unbalanced"), 0);
    EXPECT_EQ(probed.fact("strays"), 0);
    return probed;
  }

  // Also expects the results, messages and line numbers of a run without probes.
  Outcome run_unchanged(const Strings &samples, const Strings &flags = {"-Xverify:all"}) const {
    Outcome probed = run_balanced(samples, flags);
    Outcome plain = java("nothing", {}, "Runner", samples);
    EXPECT_EQ(plain.fact("entries"), 0);
    EXPECT_EQ(lines_with(probed, "> "), lines_with(plain, "> "));
    return probed;
  }

  void expect_all_verified(const std::string &library, const std::string &prefix, int least) const {
    Outcome outcome = java(prefix, {"-Xverify:all"}, "Verifier", {library, prefix});
    EXPECT_EQ(outcome.fact("rejected"), 0) << outcome;
    EXPECT_GT(outcome.fact("verified"), least);
    // The others have no code.
    EXPECT_GT(outcome.fact("rewritten_classes"), 0.75 * outcome.fact("verified"));
    EXPECT_EQ(lines_with(outcome, obstacle(OBSTACLE_UNUSUAL_CODE, "")), Strings{});
    EXPECT_LT(lines_with(outcome, "obstacle ").size(), outcome.fact("rewritten_methods") / 2000);
    if (library == "base") {
      EXPECT_EQ(outcome.fact("intrinsics") > 100, jdk() > 8);
    }
  }

 private:
  std::string folder_ = scratch_folder();
};
ON_EVERY_JDK(Rewritten);

TEST_P(Rewritten, ClassesOfEveryVersionBehaveAsBefore) {
  Strings samples;
  for (int version = 45; version <= 44 + jdk(); version++) {
    for (const char *name : {"Shapes:", "Exceptions:", "Constructors:"}) {
      samples.push_back(name + std::to_string(version));
    }
    for (auto craft : {odd_flow, odd_constructors, odd_monitors}) {
      samples.push_back(add(craft(version)));
    }
  }
  Outcome outcome = run_unchanged(samples);
  EXPECT_EQ(lines_with(outcome, "obstacle "), Strings{});
  EXPECT_GE(outcome.fact("entries"), outcome.fact("calls"));
  EXPECT_EQ(after(outcome, "log Flow45.loop_at_start(3)"), "(1!1");
  EXPECT_EQ(after(outcome, "> Flow45.subroutine(2)"), "7");
  EXPECT_TRUE(after(outcome, "> Flow52.shared_line_start(0)").ends_with("shared_line_start:70"));
}

// `(` begin, `n` a node, `)` end, `a` the token was left behind.
TEST_P(Rewritten, AWaitGoesOnWhateverItsProbesThrow) {
  Outcome outcome = java("~Waiting$", {"-Xverify:all"}, "Waiting", {});
  EXPECT_EQ(after(outcome, "nothing_fails"), "(n)3 ()5000000000 ()done (n)thrown");
  EXPECT_EQ(after(outcome, "begin_fails"), "3 5000000000 done thrown");
  EXPECT_EQ(after(outcome, "end_fails"), "(n3a (5000000000a (donea (nthrowna");
}

// `(` enter, `)` exit, `!` thrown, `d` delegating, `r` resumed; each with its call's depth.
TEST_P(Rewritten, ProbesSeeEveryWayInAndOut) {
  Outcome outcome = run_balanced({"Exceptions", "Constructors", add(odd_constructors(52))});
  const std::pair<const char *, const char *> expected[] = {
      {"Exceptions.returns(1)", "(1)1"},
      {"Exceptions.passes(1)", "(1(2)2)1"},
      {"Exceptions.passes(-1)", "(1(2!2!1"},
      {"Exceptions.catchesOwn(1)", "(1r1(2)2)1"},
      {"Exceptions.catches(-1)", "(1(2!2r1(2)2)1"},
      {"Exceptions.finallyInSynchronized(1)", "(1(2)2(2)2)1"},
      {"Exceptions.finallyInSynchronized(-1)", "(1(2!2r1(2)2!1"},
      {"Constructors.direct(-1)", "(1(2(3!3!2!1"},
      {"Constructors.direct(0)", "(1(2(3)3d2(3!3!1"},
      {"Constructors.direct(1)", "(1(2(3)3d2(3)3r2!2!1"},
      {"Constructors.direct(2)", "(1(2(3)3d2(3)3r2)2)1"},
      {"Constructors.chained(0)", "(1(2d2(3(4)4d3(4!4r1(2)2)1"},
      {"Constructors.nested(0)", "(1(2(3!3!2!1"},
      {"Constructors.nested(3)", "(1(2(3)3d2(3)3r2)2)1"},
      {"Built52.chosen(-1)", "(1(2d2!1"},
      {"Built52.chosen(0)", "(1(2!2!1"},
      {"Built52.chosen(1)", "(1(2d2r2)2)1"},
      {"Built52.chosen(2)", "(1(2d2r2)2)1"},
      {"Built52.shuffled(2)", "(1(2d2r2)2)1"},
      {"Built52.caught(0)", "(1(2r2d2r2!2!1"},
      {"Built52.twin(-1)", "(1(2!2!1"},
  };
  for (auto [call, log] : expected)
    EXPECT_EQ(after(outcome, std::string("log ") + call), log) << call;
  EXPECT_NEAR(outcome.fact("last_id"), 0x1234567, outcome.fact("rewritten_methods"));
}

TEST_P(Rewritten, StackOverflowsLeaveCallsBalanced) {
  Outcome outcome = run_balanced({"Overflow"}, {"-Xverify:all", "-Xss400k"});
  EXPECT_EQ(lines_with(outcome, ") 0").size(), 5) << outcome;
  EXPECT_GT(outcome.fact("entries"), 1000);
}

TEST_P(Rewritten, HandlersRunOnceWhenTheirProbeFails) {
  Outcome outcome = run_unchanged({"Exceptions", add(odd_monitors(52))}, {"-Dfailing=r"});
  EXPECT_EQ(after(outcome, "log Exceptions.catches(-1)"), "(1(2!2(2)2)1");
}

TEST_P(Rewritten, OwnHandlersDoNotSeeAFailingExit) {
  Outcome outcome = run_balanced({add(return_in_try())}, {"-Dfailing=)"});
  EXPECT_EQ(after(outcome, "> ReturnInTry.run(1)"), "java.lang.StackOverflowError");
  EXPECT_EQ(after(outcome, "log ReturnInTry.run(1)"), "(1!1");
}

TEST_P(Rewritten, OnlyWhatCannotFitIsLeftOut) {
  Outcome outcome = run_unchanged(
      {add(near_size_limits()), add(crowded_pool(9)), add(crowded_pool(10)), add(crowded_pool(13))},
      {"-Xverify:all", "-Xss8m"});
  EXPECT_EQ(lines_with(outcome, "obstacle "),
            (Strings{obstacle(OBSTACLE_CODE_TOO_LONG, "sample/Large.too_long"),
                     obstacle(OBSTACLE_COMPILE_LIMIT, "sample/Large.barely_compiled"),
                     obstacle(OBSTACLE_COMPILE_LIMIT, "sample/Large.just_compiled"),
                     obstacle(OBSTACLE_BRANCH_TOO_FAR, "sample/Large.too_far"),
                     obstacle(OBSTACLE_FRAME_TOO_LARGE, "sample/Large.too_many_locals"),
                     obstacle(OBSTACLE_FRAME_TOO_LARGE, "sample/Large.too_deep"),
                     obstacle(OBSTACLE_CONSTANT_POOL_FULL, "sample/Crowded9.fits"),
                     obstacle(OBSTACLE_CONSTANT_POOL_FULL, "sample/Crowded9.needs_more"),
                     obstacle(OBSTACLE_CONSTANT_POOL_FULL, "sample/Crowded10.needs_more")}));
  EXPECT_EQ(outcome.fact("entries"), 5 * (6 + 1 + 2));
}

TEST_P(Rewritten, BothCompilersTakeWhatTheyTookBefore) {
  Strings samples = {"Exceptions", "Constructors", add(odd_monitors(52)), add(unpaired_monitor()),
                     add(near_size_limits())};
  for (const char *tiers : {"-XX:+TieredCompilation", "-XX:-TieredCompilation"}) {
    SCOPED_TRACE(tiers);
    Outcome outcome = run_balanced(
        samples, {tiers, tiers[4] == '+' ? "-XX:TieredStopAtLevel=1" : "-XX:TieredStopAtLevel=4",
                  "-Xcomp", "-Xss8m", "-XX:+PrintCompilation", "-XX:CompileCommand=quiet",
                  "-XX:CompileCommand=compileonly,sample.*::*",
                  "-XX:CompileCommand=exclude,sample.Large::too_*"});
    for (const char *method : {"finallyInSynchronized", "nestedMonitors", "kotlin0", "kotlin1",
                               "scala0", "scala1", "eclipse0", "eclipse1", "<init>",
                               "compiled_fits (8000 bytes)", "just_compiled (8000 bytes)"}) {
      EXPECT_NE(lines_with(outcome, std::string("::") + method), Strings{}) << method;
    }
    Strings refused = lines_with(outcome, "COMPILE SKIPPED");
    EXPECT_GT(std::erase_if(refused, [](auto &line) { return line.contains("Unpaired"); }), 0);
    EXPECT_EQ(refused, Strings{});
  }
}

TEST_P(Rewritten, TrustedClassesCanBeRetransformed) {
  Outcome outcome = java("nothing", {}, "Retransformer", {});
  EXPECT_TRUE(outcome.out.contains("{7=7, 8=8, x=-1, y=-1}")) << outcome;
  EXPECT_EQ(outcome.fact("errors"), 0);
  EXPECT_EQ(lines_with(outcome, obstacle(OBSTACLE_UNUSUAL_CODE, "")), Strings{});
  EXPECT_GT(outcome.fact("entries"), 100);
  EXPECT_EQ(outcome.fact("entries"), outcome.fact("exits"));
}

// The JVM also starts and runs on these.
TEST_P(Rewritten, TheBaseLibraryVerifies) {
  bool is_whole = jdk() > 8 || sized(0, 1) == 1;
  expect_all_verified("base", is_whole ? "" : "java/", is_whole ? 5000 : 2500);
}

// Ordinary runs spend the time on one JDK.
class RewrittenAtLength : public Rewritten {};
INSTANTIATE_TEST_SUITE_P(, RewrittenAtLength, testing::ValuesIn(jdks(sized(25, 8))), jdk_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(RewrittenAtLength);

TEST_P(RewrittenAtLength, LibrariesVerify) {
  expect_all_verified(getenv("KOTLIN_JAR"), "kotlin/", 900);
  expect_all_verified(getenv("SCALA_JAR"), "scala/", 2800);
  if (jdk() < 11) return;
  expect_all_verified(getenv("H2_JAR"), "org/h2/", 1000);
  expect_all_verified(getenv("LUCENE_JAR"), "org/apache/lucene/", 2400);
}

TEST_P(RewrittenAtLength, ABadClassWouldBeNoticed) {
  for (auto [library, prefix] : {std::pair<std::string, std::string>{"base", "java/time/chrono/J"},
                                 {getenv("KOTLIN_JAR"), "kotlin/random/"}}) {
    Outcome outcome = java("!" + prefix, {"-Xverify:all"}, "Verifier", {library, prefix});
    EXPECT_GT(outcome.fact("rejected"), 0);
    EXPECT_GE(outcome.fact("rejected"), outcome.fact("rewritten_classes"));
    EXPECT_TRUE(outcome.out.contains("VerifyError")) << outcome;
  }
}

TEST_P(RewrittenAtLength, MutantsThatVerifyStillDo) {
  Strings arguments = {std::to_string(sized(400, 20'000)), "Shapes", "Exceptions",
                       "Constructors$Child"};
  for (int version : {49, 50, 52}) {
    for (auto craft : {odd_flow, odd_constructors, odd_monitors}) {
      arguments.push_back(add(craft(version)));
    }
  }
  Outcome outcome = java("sample/", {}, "Mutants", arguments);
  EXPECT_GT(outcome.fact("valid"), 500);
  EXPECT_GT(outcome.fact("rewritten_classes"), 0.9 * outcome.fact("valid"));
  EXPECT_EQ(outcome.fact("broken"), 0) << outcome;
}

}  // namespace
