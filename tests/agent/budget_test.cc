#include <gtest/gtest.h>

extern "C" {
#include "agent/budget/budget.h"
}

namespace {

constexpr int64_t kRound = 250'000'000;

// Shares of the program's CPU, before any stretch.
struct Costs {
  double cpu = 0;
  double alloc = 0;
  double fixed = 0.0005;
};

// A program that keeps one core busy. Half of each source's cost is the background thread's.
struct Simulation {
  Simulation() {
    budget_reset(&state, now);
  }

  // Gives the agent's share of the program's CPU over these rounds.
  double run(int rounds, Costs costs) {
    double spent = 0;
    for (int round = 0; round < rounds; round++) {
      double cpu = costs.cpu / state.stretch[EVENT_CPU];
      double alloc = costs.alloc / state.stretch[EVENT_ALLOC];
      now.time += kRound;
      now.capture_ns[EVENT_CPU] += static_cast<int64_t>(kRound * cpu / 2);
      now.capture_ns[EVENT_ALLOC] += static_cast<int64_t>(kRound * alloc / 2);
      now.background_ns += static_cast<int64_t>(kRound * (costs.fixed + (cpu + alloc) / 2));
      now.process_ns += static_cast<int64_t>(kRound * (1 + costs.fixed + cpu + alloc));
      spent += costs.fixed + cpu + alloc;
      budget_review(&state, ppm, now);
    }
    return spent / rounds;
  }

  uint32_t ppm = 10'000;
  budget_reading now = {};
  budget state = {};
};

TEST(Budget, LeavesACheapAgentAlone) {
  Simulation simulation;
  simulation.run(100, {.cpu = 0.006, .alloc = 0.003});
  EXPECT_EQ(budget_longest_stretch(&simulation.state), 1);
}

TEST(Budget, StretchesUnderTheBudgetButNotFarUnder) {
  for (double share : {0.006, 0.05, 0.3, 1.0}) {
    Simulation simulation;
    simulation.run(4, {.cpu = share, .alloc = share});
    double settled = simulation.run(100, {.cpu = share, .alloc = share});
    EXPECT_LE(settled, 0.01) << share;
    EXPECT_GE(settled, 0.004) << share;
  }
}

TEST(Budget, StretchesOnlyTheSourceThatCosts) {
  Simulation simulation;
  simulation.run(20, {.cpu = 0.002, .alloc = 0.4});
  EXPECT_EQ(simulation.state.stretch[EVENT_CPU], 1);
  EXPECT_GT(simulation.state.stretch[EVENT_ALLOC], 40);
}

TEST(Budget, DoesNotRunAwayAfterACostThatNoStretchCanSave) {
  Simulation simulation;
  simulation.ppm = 2'500;
  simulation.run(200, {.cpu = 0.0007, .alloc = 0.0007, .fixed = 0.0035});
  EXPECT_LE(budget_longest_stretch(&simulation.state), 8);
}

TEST(Budget, ReturnsWhenTheCostFalls) {
  Simulation simulation;
  simulation.run(20, {.cpu = 0.5});
  ASSERT_GT(simulation.state.stretch[EVENT_CPU], 40);
  simulation.run(24, {.cpu = 0.002});
  EXPECT_EQ(budget_longest_stretch(&simulation.state), 1);
}

}  // namespace
