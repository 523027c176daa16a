// `dunlin run` around shell commands, with an empty file in the agent's place.
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "tests/command/fixture.h"

namespace {

namespace fs = std::filesystem;

class Launch : public CommandTest {
 protected:
  void SetUp() override {
    fs::create_directories(home_ + "/bin");
    fs::create_directories(home_ + "/lib");
    fs::copy(DunlinPath(), dunlin_);
    write_file(home_ + "/lib/libdunlin.so", "");
  }

  Command Script(const std::string &script, Strings flags = {}) const {
    flags.insert(flags.begin(), {dunlin_, "run"});
    flags.insert(flags.end(), {"--", "bash", "-c", script});
    return {.arguments = flags, .folder = folder_};
  }

  std::string home_ = fs::canonical(scratch_folder());
  std::string dunlin_ = home_ + "/bin/dunlin";
};

TEST_F(Launch, AddsTheAgentToWhatIsThereWithOnlyTheOptionsGiven) {
  Command command =
      Script("echo \"$JAVA_TOOL_OPTIONS\"", {"--cpu", "5ms", "--alloc", "--out=a,b%%p"});
  command.environment = {"JAVA_TOOL_OPTIONS=-Xmx1g"};
  fs::create_symlink(dunlin_, command.arguments[0] = folder_ + "/link");
  EXPECT_THAT(
      run(command).out,
      testing::StartsWith("-Xmx1g -agentpath:" + home_ + "/lib/libdunlin.so=cpu=5ms,alloc=on,out=" +
                          fs::canonical(folder_).string() + "/a\\,b%%p,label=dunlin.run:"));
}

TEST_F(Launch, ABareSwitchLeavesTheNextWordAlone) {
  Strings words = {dunlin_,
                   "run",
                   "--nativemem",
                   "-o",
                   folder_,
                   "--live",
                   "on",
                   "--counters",
                   "bash",
                   "-c",
                   "echo $JAVA_TOOL_OPTIONS"};
  EXPECT_THAT(run(Command{.arguments = words}).out, HasSubstr("nativemem=on,live=on,counters=on,"));
}

TEST_F(Launch, WarnsWhenJdk8WouldIgnoreTheOptions) {
  Command command = Script("true");
  command.environment = {"JAVA_TOOL_OPTIONS=-Dlong=" + std::string(1000, 'x')};
  EXPECT_THAT(run(command).err, HasSubstr("JDK 8 ignores all of it"));
}

TEST_F(Launch, LeavesOutputAndStatusAloneAndSaysWhenThereWasNoJvm) {
  Outcome outcome = run(Script("printf out; exit 7"));
  EXPECT_EQ(outcome.out, "out");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_THAT(outcome.warnings(), ElementsAre(HasSubstr("no JVM was profiled")));
}

TEST_F(Launch, SummarisesItsOwnJvmsOnly) {
  Process process(Script("echo \"${JAVA_TOOL_OPTIONS##*:}\"; read -r; true", {"--out", folder_}));
  process.await_output("\n");
  Jvm(folder_, {{"label.dunlin.run", process.so_far().out.substr(0, 8)}})
      .Cpu(Calls("Ours.main Ours.work"), 30)
      .Alloc(Calls("Ours.main"), "long[]", 2048, 2);
  Jvm(folder_).Cpu(Calls("Theirs.main"), 500);
  Outcome outcome = process.finish();
  EXPECT_EQ(outcome.status, 0);
  for (const char *part : {"profiled 1 JVM", "CPU: 30 samples, 300 ms; engine perf", "Ours.work",
                           "long[]", "--label dunlin.run:"}) {
    EXPECT_THAT(outcome.err, HasSubstr(part));
  }
  EXPECT_THAT(outcome.err, Not(HasSubstr("Theirs")));
}

TEST_F(Launch, DiesOfTheSignalThatKilledItsCommand) {
  for (int number : {SIGINT, SIGKILL, SIGPIPE}) {
    std::string script = "kill -" + std::to_string(number) + " $$";
    auto become_dunlin = [&] {
      signal(number, SIG_DFL);
      execl(dunlin_.c_str(), "dunlin", "run", "sh", "-c", script.c_str(), nullptr);
    };
    EXPECT_EXIT(become_dunlin(), testing::KilledBySignal(number), "no JVM");
  }
}

constexpr char kReportsSignals[] =
    "trap 'echo INT' INT; trap 'echo USR1' USR1; trap 'exit 9' TERM; echo ready; "
    "while :; do read -rt 0.01; done";

TEST_F(Launch, PassesSignalsOn) {
  Process process(Script(kReportsSignals));
  process.await_output("ready");
  process.signal(SIGUSR1);
  process.await_output("USR1");
  process.signal(SIGTERM);
  EXPECT_EQ(process.finish().status, 9);
}

TEST_F(Launch, DoesNotRepeatCtrlC) {
  int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  ASSERT_EQ(unlockpt(terminal), 0);
  Command command = Script(kReportsSignals);
  command.arguments.insert(command.arguments.begin(), {"setsid", "--wait", "--ctty"});
  command.arguments.back().insert(0, "echo dunlin $PPID; ");
  command.before_exec = [&] {
    signal(SIGINT, SIG_DFL);
    dup2(open(ptsname(terminal), O_RDWR | O_NOCTTY), STDIN_FILENO);
  };
  Process process(command);
  process.await_output("ready");
  auto dunlin = static_cast<pid_t>(process.so_far().fact("dunlin"));
  // Held back until the command has handled the first, so that a second could not merge with it.
  kill(dunlin, SIGSTOP);
  EXPECT_EQ(write(terminal, "\x03", 1), 1);
  process.await_output("INT");
  kill(dunlin, SIGCONT);
  kill(dunlin, SIGUSR1);
  process.await_output("USR1");
  kill(dunlin, SIGTERM);
  EXPECT_THAT(process.finish().out, testing::EndsWith("ready\nINT\nUSR1\n"));
  close(terminal);
}

TEST_F(Launch, TheCommandInheritsTheSignalsThatWereIgnored) {
  const Strings show = {"grep", "-E", "Sig(Ign|Blk)", "/proc/self/status"};
  Command plain = {.arguments = show, .before_exec = [] {
                     signal(SIGHUP, SIG_IGN);
                     signal(SIGCHLD, SIG_IGN);
                   }};
  Command wrapped = plain;
  wrapped.arguments.insert(wrapped.arguments.begin(), {dunlin_, "run"});
  std::string expected = run(plain).out;
  ASSERT_THAT(expected, HasSubstr("SigIgn"));
  EXPECT_EQ(run(wrapped).out, expected);
}

TEST_F(Launch, RefusalsNameTheirCauseAndStartNothing) {
  const std::tuple<Strings, int, const char *> cases[] = {
      {{"run", "--cpu", "5", "echo", "started"}, 2, "try --cpu 5ms"},
      {{"run", "--aloc", "1m", "echo", "started"}, 2, "did you mean --alloc?"},
      {{"run", "--wall", "50", "echo", "started"}, 2, "50ms"},
      {{"run", "cpu=5ms", "echo", "started"}, 2, "did you mean --cpu 5ms?"},
      {{"run", "--"}, 2, "which command?"},
      {{"run", "no-such-program"}, 127, "No such file"},
      {{"run", home_}, 126, "Permission denied"},
      {{"reprot"}, 2, "did you mean 'report'?"},
      {{}, 2, "Usage"},
  };
  for (auto [arguments, status, message] : cases) {
    arguments.insert(arguments.begin(), dunlin_);
    Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  fs::remove(home_ + "/lib/libdunlin.so");
  EXPECT_THAT(run(Script("true")).err, HasSubstr("cannot read the agent"));
}

TEST_F(Launch, HelpAndVersion) {
  EXPECT_EQ(output_of({dunlin_, "--version"}), "dunlin 0.1.0\n");
  for (const std::string command : {"run", "info", "report", "export"}) {
    EXPECT_THAT(output_of({dunlin_, "--help"}), HasSubstr("\n  " + command));
    EXPECT_THAT(output_of({dunlin_, command, "--help"}), HasSubstr("Usage: dunlin " + command));
  }
  EXPECT_THAT(output_of({dunlin_, "help", "run"}),
              testing::ContainsRegex("--cpu INTERVAL.*default: 10ms"));
}

}  // namespace
