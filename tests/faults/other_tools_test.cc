// Beside another tool both stay right, or a warning says which source is off.
#include <signal.h>

#include <filesystem>

#include "tests/faults/fixture.h"

namespace {

std::string jdk_tool(int jdk, const std::string &name) {
  return std::filesystem::canonical(java_path(jdk)).replace_filename(name);
}

std::string unpack_async_profiler() {
  const std::string library = "linux-x64/libasyncProfiler.so";
  const char *jar = getenv("ASYNC_PROFILER_JAR");
  if (jar == nullptr) throw std::runtime_error("ASYNC_PROFILER_JAR is not set");
  std::string folder = scratch_folder();
  Outcome outcome = run({.arguments = {jdk_tool(25, "jar"), "xf", jar, library}, .folder = folder});
  if (outcome.status != 0) throw std::runtime_error("cannot unpack " + outcome.err);
  return folder + "/" + library;
}

enum class Order { kDunlinFirst, kDunlinLast };
constexpr Order kOrders[] = {Order::kDunlinFirst, Order::kDunlinLast};

class OtherTools : public FaultTest {
 protected:
  void start_beside(const std::string &flag, Order order, const std::string &options = "") {
    // The harness gives the agent as the first argument.
    recording_ = {};
    Command java = command_for({.options = options});
    java.arguments.insert(java.arguments.begin() + (order == Order::kDunlinFirst ? 2 : 1), flag);
    jvm_ = std::make_unique<Process>(java);
  }

  // Returns the file that it will write.
  std::string start_beside_async_profiler(const std::string &theirs, Order order,
                                          const std::string &ours = "") {
    static const std::string library = unpack_async_profiler();
    std::string file = scratch_folder() + "/collapsed";
    start_beside("-agentpath:" + library + "=start,collapsed,total," + theirs + ",file=" + file,
                 order, ours);
    return file;
  }

  bool says_off(const std::string &source) const {
    for (const std::string &line : warnings(recording_.jvm)) {
      if (line.contains(source) && line.contains(" off")) return true;
    }
    return false;
  }

  void expect_ticks(const Step &ticking) const {
    // The process's other threads add a few.
    EXPECT_GT(fact("ticks"), 0.6 * ticking.cpu_ns / 10e6);
    EXPECT_LT(fact("ticks"), 2 * ticking.cpu_ns / 10e6);
  }

  void expect_only_the_first_to_record(const std::string &second_agent) {
    Recording second;
    start({.flags = {"-agentpath:" + second_agent + "=cpu=1ms,out=" + second.folder}});
    Step work = step("burn", 200);
    finish();
    expect_one_warning("twice");
    expect_sampled(work);
    EXPECT_TRUE(files_in(second.folder).empty());
  }
};
ON_END_JDKS(OtherTools);

double async_total(const std::string &file, const std::string &frame) {
  return Profile::parse(read_file(file)).under(frame).total();
}

TEST_P(OtherTools, AsyncProfilerAndDunlinAreBothRight) {
  for (Order order : kOrders) {
    std::string theirs = start_beside_async_profiler("event=cpu", order);
    await_recorded(step("allocate", 100));  // by when the signals are shared out
    Step work = step("burn", 400);
    finish();
    EXPECT_SAMPLED_WITHIN_PERCENT(async_total(theirs, "Work.burn"), work.cpu_ns, 30,
                                  recording_.stalled_ns(work.thread))
        << recording_.jvm;
    expect_sampled(work);
  }
}

TEST_P(OtherTools, ABytecodeAgentMayRedefineAMethodThatIsOnTheStack) {
  for (Order order : kOrders) {
    start_beside("-javaagent:" + runfile("tests/faults/programs/fault_programs.jar"), order,
                 "cpu=1ms,alloc=16k");
    Step work = step("rewrite", 200);
    finish();
    EXPECT_EQ(fact("version"), 1002);
    EXPECT_EQ(recording_.property("walker"), "dunlin");
    expect_sampled(work);
    Profile cpu = recording_.cpu_ns(work.thread);
    EXPECT_GT(cpu.under("Rewriter$Target.run").total(),
              0.7 * (work.cpu_ns - recording_.stalled_ns(work.thread)))
        << cpu;
  }
}

TEST_P(OtherTools, AnEarlierSigprofHandlerGetsItsOwnSignalsAndNoneOfOurs) {
  start_beside("-agentpath:" + runfile("tests/faults/programs/libtrouble.so"), Order::kDunlinLast,
               "cpu=1ms");
  Step ticking = step("tick", 400);
  finish();
  expect_ticks(ticking);
  expect_sampled(ticking);
  expect_no_warning();
}

TEST_P(OtherTools, ALaterSigprofHandlerIsLeftAloneAndSamplingMovesToAnotherSignal) {
  start({.options = "cpu=1ms"});
  step("take_signal", SIGPROF);
  ASSERT_TRUE(eventually([&] {
    return run({dunlin_path(), "info", recording_.folder}).out.contains("SIGVTALRM");
  }));
  Step ticking = step("tick", 400);
  finish();
  expect_ticks(ticking);
  expect_sampled(ticking);
  expect_no_warning();
}

TEST_P(OtherTools, WithNoSignalLeftTheUserIsTold) {
  start({.options = "cpu=1ms"});
  step("take_signal", SIGVTALRM);
  step("take_signal", SIGPROF);
  await_warning();
  Step ticking = step("tick", 400);
  finish();
  expect_ticks(ticking);
  expect_one_warning("CPU sampling is off");
  EXPECT_TRUE(recording_.property("note.cpu").contains("signal="));
}

TEST_P(OtherTools, ALaterSigprofHandlerDoesNotMatterOnAnotherSignal) {
  start({.options = "cpu=1ms,signal=SIGVTALRM"});
  step("take_signal", SIGPROF);
  Step ticking = step("tick", 400);
  finish();
  expect_ticks(ticking);
  expect_sampled(ticking);
  expect_no_warning();
}

TEST_P(OtherTools, DunlinGivenTwiceRecordsOnce) {
  expect_only_the_first_to_record(agent_path());
}

TEST_P(OtherTools, ASecondCopyOfDunlinLeavesTheFirstToRecord) {
  std::string copy = scratch_folder() + "/libdunlin.so";
  std::filesystem::copy_file(agent_path(), copy);
  expect_only_the_first_to_record(copy);
}

class NewerTools : public OtherTools {};
ON_END_JDKS_FROM(11, NewerTools);

// The JVM has one sampling interval, whoever sets it.
TEST_P(NewerTools, AsyncProfilerDoesNotBendAllocationTotals) {
  for (Order order : kOrders) {
    start_beside_async_profiler("alloc=64k", order, "alloc=512k");
    Step work = step("allocate", 300);
    finish();
    expect_sampled(work);
    if (says_off("llocation")) continue;
    EXPECT_WITHIN_PERCENT(recording_.allocated_bytes().under("Trials.allocate").total(),
                          fact("bytes"), 25)
        << recording_.jvm;
  }
}

TEST_P(NewerTools, FlightRecorderAndDunlinBothSeeTheWork) {
  std::string theirs = scratch_folder() + "/flight.jfr";
  start({.flags = {"-XX:StartFlightRecording=settings=profile,filename=" + theirs}});
  Step work = step("burn", 400);
  finish();
  expect_sampled(work);
  expect_no_warning();
  EXPECT_TRUE(output_of({jdk_tool(25, "jfr"), "print", "--events", "jdk.ExecutionSample", theirs})
                  .contains("Work.burn"));
}

}  // namespace
