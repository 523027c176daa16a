// `top` in a real terminal: a tmux server of the test's own.
#include <algorithm>
#include <memory>

#include "tests/command/fixture.h"

namespace {

class Top : public CommandTest {
 protected:
  void TearDown() override {
    run(Command{.arguments = {"tmux", "-S", "socket", "kill-server"}, .folder = place_});
  }

  // The socket's whole path would be too long for its address.
  std::string Tmux(const Strings &words) const {
    Strings arguments = {"tmux", "-u", "-f", "/dev/null", "-S", "socket"};
    arguments.insert(arguments.end(), words.begin(), words.end());
    Outcome outcome = run(Command{.arguments = arguments, .folder = place_});
    EXPECT_EQ(outcome.status, 0) << outcome;
    return outcome.out;
  }

  // Afterwards the shell says how it ended, and whether the terminal's modes are as before.
  void Start(const std::string &terminal = "screen") const {
    const char *script =
        R"sh(trap : INT QUIT; before=$(stty -g); echo earlier; TERM=$1 "$2" top "$3"
        status=$?; [ "$(stty -g)" = "$before" ] && echo "restored $status"; read -r line)sh";
    Tmux({"new-session", "-d", "-x", "80", "-y", "14", "sh", "-c", script, "sh", terminal,
          DunlinPath(), folder_});
  }

  // Waits for the screen, with runs of spaces as one, to have `text`.
  std::string Sees(const std::string &text) const {
    std::string screen;
    bool is_seen = eventually([&] {
      screen = Tmux({"capture-pane", "-p"});
      screen.erase(std::unique(screen.begin(), screen.end(),
                               [](char a, char b) { return a == ' ' && b == ' '; }),
                   screen.end());
      return screen.find(text) != std::string::npos;
    });
    if (!is_seen) throw std::runtime_error("no '" + text + "' in\n" + screen);
    return screen;
  }

  std::string After(const std::string &key, const std::string &text) const {
    Tmux({"send-keys", key});
    return Sees(text);
  }

  // Each second: half a core, of which 1% is the agent's, and 3 MiB.
  static void Work(Jvm &jvm, uint64_t from, uint64_t to, const std::string &hot) {
    for (uint64_t second = from + 1; second <= to; second++) {
      jvm.Cpu(Calls("app.Main.main " + hot), 30).Cpu(Calls("app.Main.main lib.Log.write"), 10);
      jvm.Alloc(Calls(hot), "byte[]", 2 << 20, 1).Alloc(Calls("lib.Log.write"), "Line", 1 << 20, 9);
      jvm.Count("process.cpu_ns", second * 505'000'000).Count("cost.thread_ns", second * 5'000'000);
      jvm.At(second);
    }
  }

  std::string place_ = scratch_folder();
};

TEST_F(Top, ShowsTheLastSecondsAndObeysItsKeys) {
  Jvm jvm(folder_);
  Work(jvm, 0, 10, "app.Cart.old");
  Work(jvm, 10, 20, "app.Cart.add");
  Start();
  std::string screen = Sees("q quit");
  for (const char *part :
       {"live shop pid 41 on till", "CPU 50% of a core", "3.00 MiB/s", "cost 1.00%", "engine perf",
        "Method\n 75.0% 1.50 s 75.0% app.Cart.add\n 25.0% 500 ms 25.0% lib.Log.write\n"}) {
    EXPECT_THAT(screen, HasSubstr(part));
  }
  EXPECT_THAT(screen, Not(HasSubstr("Cart.old")));
  After("s", "Method\n - 100.0% 2.00 s app.Main.main\n");
  After("l", "Class\n - 100.0% 2.00 s app.Main\n");
  After("l", "Package\n 75.0% 100.0% 2.00 s app\n");
  After("l", "Method\n");
  After("e", "Method\n 66.7% 2.00 MiB 1 byte[] app.Cart.add\n");
  After("s", "Method\n 1.00 MiB 90.0% 9 Line lib.Log.write\n");
  After("?", "Pause or go on");
  EXPECT_THAT(After("q", "restored 0"), testing::StartsWith("earlier\nrestored"));
}

TEST_F(Top, ShowsTimedCallsOnceThereAreAny) {
  Jvm(folder_, Timing())
      .Count("time.methods", 2)
      .Time(Calls("a.A.f"), {.calls = 2, .ns = 1000})
      .Time(Calls("a.A.f") + Frame{"a.A", "f", FRAME_JAVA, 0, "(I)V"},
            {.calls = 4, .ns = 2000, .gc_ns = 1000});
  Start();
  Sees("No cpu samples");
  After("e", "Bytes/s");
  EXPECT_THAT(After("e",
                    "Calls Mean Method\n 50.0% 2.00 µs 75.0% 4 750 ns a.A.f(int)\n"
                    " 25.0% 1.00 µs 100.0% 2 2.00 µs a.A.f()\n"),
              HasSubstr("timing 2 methods"));
  After("e", "No cpu samples");
}

TEST_F(Top, ShowsSpansWallTimeAndLocksWhileTheyAreOn) {
  Frame handle = {"a.Api", "handle", FRAME_JAVA};
  Stack parking = Calls("a.Api.handle java.util.concurrent.locks.ReentrantLock.lock");
  Jvm(folder_, {{"span.enabled", "1"}, {"wall.interval_ns", "10000000"}, {"lock.enabled", "1"}})
      .Took(handle, {{1'000'000, 980}, {50'000'000, 20}}, EVENT_SPAN)
      .Span({1, handle, 50'100'000})
      .Sample(EVENT_WALL, parking, {3, 30'000'000, WALL_BLOCKED})
      .Sample(EVENT_LOCK, parking + Frame{"a.Gate", "", FRAME_CLASS}, {25'000'000, 2});
  Start();
  Sees("No cpu samples");
  After("e", "Bytes/s");
  After("e",
        "p50 p99 p99.9 Max Span\n 1,000 1.98 s 1.01 ms 49.8 ms 49.8 ms 50.1 ms a.Api.handle\n");
  After("e", "Mostly Method\n 100.0% 30.0 ms 100.0% blocked ");
  After("e", "Lock Method\n 100.0% 25.0 ms 2.00 a.Gate a.Api.handle\n");
  After("e", "No cpu samples");
}

TEST_F(Top, WaitsForTheFolderFollowsItPausesAndOutlivesTheJvm) {
  folder_ += "/later";
  Start();
  Sees("does not exist yet");
  auto jvm = std::make_unique<Jvm>(folder_);
  Work(*jvm, 0, 5, "A.first");
  Sees("A.first");
  After("p", "paused");
  jvm->At(4000);  // ends the segment
  Work(*jvm, 4000, 4006, "A.second");
  usleep(1'200'000);
  After("s", "2.00 s app.Main.main\n 75.0% 75.0% 1.50 s A.first");
  Tmux({"send-keys", "p"});
  EXPECT_THAT(Sees("A.second"), Not(HasSubstr("A.first")));
  jvm.reset();
  EXPECT_THAT(Sees("ended shop"), HasSubstr("A.second"));
  After("C-c", "restored 130");
}

TEST_F(Top, ScrollsFitsAnySizeAndKeepsNamesAsText) {
  {
    Jvm jvm(folder_, {{"service", "\x1b]0;x\a"}});
    jvm.Cpu(Calls("A.\x1b[2J%s"), 900).Cpu(Calls(std::string(200, 'x') + ".東京"), 800);
    for (int i = 1; i <= 30; i++) jvm.Cpu(Calls("A.m" + std::to_string(i)), 100 - i);
  }
  Start();
  std::string screen = Sees("1-8 of 32");
  for (const char *part : {"\\u001b]0;x\\u0007 pid", "A.\\u001b[2J%s\n", "% …xxx", "x.東京\n"}) {
    EXPECT_THAT(screen, HasSubstr(part));
  }
  After("Down", "2-9 of 32");
  EXPECT_THAT(After("End", "25-32 of 32"), HasSubstr("A.m30"));
  After("Home", "1-8 of 32");
  for (const char *size : {"1", "2", "5"}) {
    Tmux({"resize-window", "-x", size, "-y", size});
    Tmux({"send-keys", "e", "h", "e"});
  }
  Tmux({"resize-window", "-x", "20", "-y", "4"});
  Sees(" …xxxx.東京");
  Tmux({"resize-window", "-x", "100", "-y", "30"});
  Sees("1-24 of 32");
  After("C-\\", "restored 143");
}

TEST_F(Top, SaysWhyItCannotStart) {
  Outcome outcome = Ask("top");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("needs a terminal"));
  EXPECT_EQ(Ask("top", {"--from", "-5s"}).status, 2);
  Start("dumb");
  EXPECT_THAT(Sees("restored 1"), HasSubstr("terminal of type 'dumb'"));
}

}  // namespace
