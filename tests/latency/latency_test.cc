// The whole way from an unchanged service to the reasons for its slowest requests, and the stalls
// that come from outside.
#include <sys/stat.h>

#include "tests/jvm/harness/json.h"
#include "tests/jvm/harness/jvm.h"

extern "C" {
#include "agent/recording/reader.h"
#include "agent/stalls/throttling.h"
}

namespace {

const char kPrograms[] = "tests/latency/programs.jar";

class Latency : public JdkTest {};
ON_EVERY_JDK(Latency);

Json cause_of(const Json &report, const std::string &kind, const std::string &method) {
  Json causes = report["slow"][0]["causes"];
  for (int i = 0; i < causes.size(); i++) {
    if (causes[i]["kind"].text() == kind && causes[i]["method"].text() == method) return causes[i];
  }
  throw std::runtime_error("no cause is " + kind + " in " + method);
}

TEST_P(Latency, NamesThreeRareStallsWithTheirStacksAndTimes) {
  long thousands = sized(7, 60);
  Recording recording =
      profile({.options = "preset=latency,span=Service.handle",
               .flags = {"-cp", runfile(kPrograms) + ":" + getenv("HDR_HISTOGRAM")},
               .program = {"Service", std::to_string(thousands)},
               .jar = kPrograms});
  const Outcome &service = recording.jvm;
  SCOPED_TRACE(service.out + recording.ask("report", {"--event", "span"}));

  Json report(recording.ask("report", {"--event", "span", "--json"}));
  EXPECT_EQ(report["rows"][0]["count"].number(), 1000 * thousands);
  for (auto [field, percent] :
       {std::pair{"p50_ns", "50"}, {"p99_ns", "99"}, {"p999_ns", "99.9"}, {"max_ns", "100"}}) {
    double reported = report["rows"][0]["latency"][field].number();
    EXPECT_GE(reported, 0.98 * service.fact(std::string("inside") + percent)) << field;
    EXPECT_LE(reported, 1.02 * service.fact(std::string("outside") + percent)) << field;
  }

  // Just under the stalls' length. The 99th percentile would be above it on a starved machine.
  for (auto [method, state] :
       {std::pair{"book", "blocked-ns"}, {"retry", "sleeping-ns"}, {"rebuild", "running-ns"}}) {
    Profile slow =
        recording.collapsed({"--event", "wall", "--value", state, "--slower-than", "70ms"});
    double found = slow.where([name = std::string("Service.") + method](const Stack &stack) {
                         return stack.has_calls({"Service.handle", name});
                       })
                       .total();
    EXPECT_WITHIN_PERCENT(found, service.fact(method), 10) << method << slow;
    EXPECT_TRUE(
        recording.ask("report", {"--event", "wall", "--slower-than", "p99"}).contains(method));
  }
  EXPECT_EQ(cause_of(report, "lock", "Service.book")["lock"].text(), "Service$Ledger");
  EXPECT_GT(cause_of(report, "sleep", "Service.nap")["main_mean_ns"].number(), 70e6);
  EXPECT_GT(cause_of(report, "cpu", "Service.compute")["ns"].number(),
            0.1 * service.fact("rebuild"));
}

std::array<double, SAMPLE_VALUES> stalls_in(const Recording &recording) {
  std::array<double, SAMPLE_VALUES> sums = {};
  for (const std::string &file : files_in(recording.folder)) {
    segment *read;
    read_error error;
    if (segment_read(file.c_str(), &read, &error) != READ_OK)
      throw std::runtime_error(error.message);
    for (sample next; segment_next_sample(read, &next);) {
      for (int v = 0; v < SAMPLE_VALUES && next.event == EVENT_STALL; v++)
        sums[v] += next.values[v];
    }
    segment_free(read);
  }
  return sums;
}

TEST_P(Latency, RecordsSafepointsAndTheWaitForACoreByDefault) {
  Recording recording =
      profile({.flags = {"-XX:+UsePerfData", "-XX:+PerfDisableSharedMem", "-XX:+UseSerialGC",
                         jdk() == 8 ? "-XX:+PrintGCApplicationStoppedTime" : "-Xlog:safepoint"},
               .program = {"Crowded"},
               .jar = kPrograms});
  double logged_ns = 0, logged = 0;
  for (const std::string &line : split(recording.jvm.out, '\n')) {
    size_t in_ns = line.find("Total: "), in_seconds = line.find("were stopped: ");
    if (in_ns != std::string::npos) logged_ns += std::stod(line.substr(in_ns + 7));
    if (in_seconds != std::string::npos) logged_ns += 1e9 * std::stod(line.substr(in_seconds + 14));
    logged += in_ns != std::string::npos || in_seconds != std::string::npos;
  }
  auto stalls = stalls_in(recording);
  EXPECT_GE(stalls[STALL_SAFEPOINTS], 10);
  EXPECT_NEAR(stalls[STALL_SAFEPOINTS], logged, 2);
  EXPECT_GE(stalls[STALL_SAFEPOINT_NS], 0.9 * recording.jvm.fact("collecting"));
  EXPECT_LE(stalls[STALL_SAFEPOINT_NS], 1.01 * logged_ns);
  EXPECT_GE(stalls[STALL_RUN_QUEUE_NS], recording.jvm.fact("spinners"));
  EXPECT_LE(stalls[STALL_RUN_QUEUE_NS],
            1.25 * (recording.jvm.fact("spinners") + recording.jvm.fact("others")) + 5e8);
}

TEST(Throttling, AddsUpTheQuotasAboveTheGroupFromWhenTheyWereFound) {
  for (int version : {1, 2}) {
    std::string top = scratch_folder();
    auto set = [&](const std::string &group, int periods, int times, long microseconds) {
      mkdir((top + group).c_str(), 0700);
      write_file(top + group + "/cpu.stat",
                 "usage_usec 9\nnr_periods " + std::to_string(periods) + "\nnr_throttled " +
                     std::to_string(times) +
                     (version == 1 ? "\nthrottled_time " : "\nthrottled_usec ") +
                     std::to_string(version == 1 ? 1000 * microseconds : microseconds) + "\nodd\n");
    };
    set("/pod", 50, 20, 7000);
    set("/pod/jvm", 0, 0, 0);
    throttling watched = {.cgroup = {.version = version, .folder = "", .mount_size = top.size()},
                          .quotas = {},
                          .quota_count = 0};
    (top + "/pod/jvm").copy(watched.cgroup.folder, PATH_MAX - 1);
    auto take = [&] {
      throttled taken = throttling_take(&watched);
      return std::pair<long, long>(taken.ns, taken.times);
    };
    throttling_survey(&watched);
    set("/pod", 60, 23, 7500);
    set("/pod/jvm", 5, 1, 100);
    EXPECT_EQ(take(), std::pair(500000L, 3L));
    throttling_survey(&watched);
    set("/pod", 70, 24, 7510);
    set("/pod/jvm", 9, 3, 120);
    EXPECT_EQ(take(), std::pair(30000L, 3L));
    set("/pod", 1, 1, 1);
    EXPECT_EQ(take(), std::pair(0L, 0L));
  }
}

}  // namespace
