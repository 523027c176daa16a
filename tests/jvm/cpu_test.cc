// CPU profiles against the threads' own clocks.
#include "tests/jvm/harness/confine.h"
#include "tests/jvm/harness/jvm.h"

namespace {

class Cpu : public JdkTest {
 protected:
  static void expect_thread_totals(const Recording &recording) {
    for (const char *thread : {"busy0", "busy1", "busy2", "duty30", "duty5", "kernel", "blocked"}) {
      EXPECT_WITHIN_PERCENT(recording.cpu_ns(thread).total(), recording.jvm.fact(thread), 5)
          << thread;
    }
  }

  // A call's samples are off by one at most, and the smallest method gets 300 in 20 calls.
  static void expect_method_totals(const Recording &recording) {
    Profile busy = recording.cpu_ns("busy*");
    double stalled = recording.stalled_ns("busy*");
    for (const char *method : {"CpuMix.half", "CpuMix.third", "CpuMix.sixth"}) {
      EXPECT_SAMPLED_WITHIN_PERCENT(busy.under(method).total(), recording.jvm.fact(method), 5,
                                    stalled)
          << method << busy;
    }
  }

  static void expect_engine(const Recording &recording, const std::string &engine) {
    EXPECT_EQ(recording.property("cpu.engine"), engine);
    EXPECT_TRUE(recording.ask("report").contains(engine)) << recording.ask("report");
  }
};
ON_EVERY_JDK(Cpu);

TEST_P(Cpu, PerfMatchesEachThreadAndMethod) {
  Recording recording = profile({.options = "engine=perf,cpu=1ms", .program = {"CpuMix", "600"}});
  expect_engine(recording, "perf");
  expect_thread_totals(recording);
  expect_method_totals(recording);
  EXPECT_EQ(warnings(recording.jvm), Strings{});
}

TEST_P(Cpu, PerfWorksForAnOrdinaryUser) {
  Recording recording = profile({.options = "engine=perf,cpu=1ms",
                                 .program = {"CpuMix", "600"},
                                 .before_exec = drop_privileges});
  expect_engine(recording, "perf");
  expect_thread_totals(recording);
  expect_method_totals(recording);
  if (std::stoi(read_file("/proc/sys/kernel/perf_event_paranoid")) >= 2) {
    Profile kernel = recording.cpu_ns("kernel");
    EXPECT_GT(kernel.under("[unknown: not sampled]").total(), 0.1 * kernel.total()) << kernel;
  }
}

TEST_P(Cpu, TimersMatchEachThread) {
  Recording recording = profile({.options = "engine=timer,cpu=1ms", .program = {"CpuMix", "300"}});
  expect_engine(recording, "timer");
  expect_thread_totals(recording);
  Profile busy = recording.cpu_ns("busy*");
  EXPECT_GT(busy.under("CpuMix.mix").total(), 0.8 * (busy.total() - recording.stalled_ns("busy*")))
      << busy;
}

TEST_P(Cpu, TimersTakeOverAtTheDefaultsWherePerfIsForbidden) {
  Recording recording = profile({.program = {"CpuMix", "300"}, .before_exec = [] {
                                   drop_privileges();
                                   forbid_perf();
                                 }});
  expect_engine(recording, "timer");
  expect_thread_totals(recording);
  EXPECT_GT(recording.cpu_samples("busy*").under("CpuMix.mix").total(), 45);
}

TEST_P(Cpu, TimersTakeOverBeforeDescriptorsRunOut) {
  Recording recording = profile({.options = "engine=perf,cpu=1ms",
                                 .program = {"Crowd", "300", "100"},
                                 .before_exec = [] { set_limit(RLIMIT_NOFILE, 256); }});
  EXPECT_TRUE(recording.property("cpu.engine").ends_with("timer"));
  Profile latecomer = recording.cpu_ns("latecomer");
  EXPECT_WITHIN_PERCENT(latecomer.total(), recording.jvm.fact("latecomer"), 5);
  EXPECT_GT(latecomer.under("Work.burn").total(),
            0.8 * (latecomer.total() - recording.stalled_ns("latecomer")))
      << latecomer;
}

TEST_P(Cpu, ThreadsThatLiveAFewIntervalsMatchTheirClocks) {
  for (const char *engine : {"engine=perf", "engine=timer"}) {
    Recording recording = profile(
        {.options = engine, .program = {"Steps", "burn warm 10", "burn a 25", "burn b 55"}});
    for (const char *thread : {"a", "b"}) {
      EXPECT_WITHIN_PERCENT(recording.cpu_ns(thread).total(), recording.jvm.fact(thread), 5)
          << engine;
    }
  }
}

// Each thread is sampled with a chance of 2/3, so one standard deviation is 2.5%.
TEST_P(Cpu, PerfSeesThreadsThatLiveLessThanAnInterval) {
  Recording recording =
      profile({.options = "engine=perf,cpu=3ms", .program = {"ShortThreads", "800"}});
  Profile threads = recording.cpu_ns("short");
  EXPECT_WITHIN_PERCENT(threads.total(), recording.jvm.fact("short"), 5);
  EXPECT_SAMPLED_WITHIN_PERCENT(threads.under("ShortThreads.brief").total(),
                                recording.jvm.fact("ShortThreads.brief"), 15,
                                recording.stalled_ns("short"))
      << threads;
}

TEST_P(Cpu, TimersAccountForThreadsThatLiveLessThanAnInterval) {
  Recording recording = profile({.options = "engine=timer", .program = {"ShortThreads", "800"}});
  EXPECT_WITHIN_PERCENT(recording.cpu_ns("short").total(), recording.jvm.fact("short"), 5);
}

TEST_P(Cpu, CountsTheCollectorAndTheCompilers) {
  Recording recording =
      profile({.options = "cpu=2ms", .flags = {"-XX:+UseParallelGC"}, .program = {"Housekeeping"}});
  Profile all = recording.cpu_ns();
  // The agent's own thread may be left out, and it does some of its work after the program's last
  // line.
  double process = recording.jvm.fact("process");
  EXPECT_GE(all.total(), 0.95 * (process - recording.counter("cost.thread_ns")));
  EXPECT_LE(all.total(), 1.05 * recording.counter("process.cpu_ns"));
  EXPECT_GE(recording.counter("process.cpu_ns"), process);

  const char *collector = jdk() < 17   ? "GCTaskThread::run"
                          : jdk() < 21 ? "GangWorker::loop"
                                       : "WorkerThread::run";
  for (const char *function : {"CompileBroker::compiler_thread_loop", collector}) {
    EXPECT_GT(all.under(function).total(), 0.02 * all.total()) << function << all;
    EXPECT_LE(all.under(function).share(&Stack::is_marked), 0.02) << all.under(function);
  }
}

}  // namespace
