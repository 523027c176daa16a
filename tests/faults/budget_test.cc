// Settings that would cost far too much are stretched to fit the budget, and only while they must.
#include <unistd.h>

#include <algorithm>

#include "tests/faults/fixture.h"

namespace {

constexpr double kBudgetPercent = 3;

class Budget : public FaultTest {
 protected:
  Json next_flush(const Json &before) const {
    Json now = before;
    EXPECT_TRUE(eventually([&] {
      usleep(200'000);
      now = info();
      return now["to_ms"].number() > before["to_ms"].number();
    }));
    return now;
  }
};
ON_END_JDKS_FROM(11, Budget);

// The budget counts a program as using at least a quarter of a core, which a busy machine may not
// give it.
double cost_percent_between(const Json &from, const Json &to) {
  auto growth = [&](const char *name) {
    return to["cost"][name].number() - from["cost"][name].number();
  };
  double elapsed_ns = (to["to_ms"].number() - from["to_ms"].number()) * 1e6;
  return 100 * growth("total_ns") / std::max(growth("program_cpu_ns"), elapsed_ns / 4);
}

TEST_P(Budget, IsMetWithRightTotalsAndTheIntervalsReturn) {
  start({.options = "cpu=200us,alloc=1k,budget=3%"});
  step("start_load");
  ASSERT_TRUE(eventually([&] {
    return run({dunlin_path(), "info", recording_.folder}).status == 0;
  }));
  Json latest = next_flush(info());
  double cost = 0;
  EXPECT_TRUE(eventually([&] {
    Json before = latest;
    latest = next_flush(before);
    cost = cost_percent_between(before, latest);
    return cost <= kBudgetPercent;
  })) << cost;
  EXPECT_GT(latest["counters"]["budget.stretch"].number(), 1);

  // Each change of pace may round by one stretched interval, so use far more.
  EXPECT_TRUE(eventually([&] {
    latest = next_flush(latest);
    return latest["cost"]["program_cpu_ns"].number() > 2.5e9;
  }));
  step("stop_load");
  EXPECT_TRUE(eventually([&] {
    latest = next_flush(latest);
    return latest["counters"]["budget.stretch"].number() == 1;
  }));
  finish();
  EXPECT_EQ(recording_.counter("alloc.current_interval_bytes"), 1024);
  EXPECT_WITHIN_PERCENT(recording_.cpu_ns("load").total(), fact("load"), 5);
  EXPECT_WITHIN_PERCENT(recording_.cpu_samples("load").total(), fact("load") / 200e3, 5);
  // Older JDKs sample with a bias of their own.
  EXPECT_WITHIN_PERCENT(recording_.allocated_bytes().under("Trials.allocate").total(),
                        fact("bytes"), jdk() >= 25 ? 10 : 20);
}

}  // namespace
