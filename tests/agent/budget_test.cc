#include <gtest/gtest.h>

extern "C" {
#include "agent/budget/budget.h"
}

namespace {

constexpr int64_t kRound = 250'000'000;
constexpr uint32_t kOnePercent = 10'000;

// A program that keeps one core busy, under an agent whose cost falls as its intervals stretch.
struct Simulation {
  budget state = {.stretch = 1, .since = {}};
  budget_reading now = {};

  // Gives the agent's share of the program's CPU over these rounds.
  double run(int rounds, double unstretched_share) {
    budget_reading start = now;
    for (int round = 0; round < rounds; round++) {
      auto cost = static_cast<int64_t>(kRound * (0.0005 + unstretched_share / state.stretch));
      now = {now.time + kRound, now.agent_ns + cost, now.process_ns + kRound + cost};
      budget_review(&state, kOnePercent, now);
    }
    return static_cast<double>(now.agent_ns - start.agent_ns) /
           static_cast<double>(rounds * kRound);
  }
};

TEST(Budget, LeavesACheapAgentAlone) {
  Simulation simulation;
  simulation.run(100, 0.008);
  EXPECT_EQ(simulation.state.stretch, 1);
}

TEST(Budget, StretchesUnderTheBudgetButNotFarUnder) {
  for (double share : {0.012, 0.05, 0.3, 2.0}) {
    Simulation simulation;
    simulation.run(2, share);
    double settled = simulation.run(100, share);
    EXPECT_LE(settled, 0.01) << share;
    EXPECT_GE(settled, 0.004) << share;
  }
}

TEST(Budget, ReturnsWhenTheCostFalls) {
  Simulation simulation;
  simulation.run(20, 0.5);
  ASSERT_GT(simulation.state.stretch, 40);
  simulation.run(24, 0.002);
  EXPECT_EQ(simulation.state.stretch, 1);
}

}  // namespace
