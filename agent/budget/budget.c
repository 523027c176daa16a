#include "agent/budget/budget.h"

#include "agent/os/clock.h"

static const int64_t TIME_TO_RISE = 200 * MILLISECOND;
static const int64_t TIME_TO_FALL = SECOND;

// Aiming below the budget leaves room for noise, and for what was spent before the stretch.
static const double AIM = 0.7;
static const double FALL_BELOW = 0.5;
static const double FASTEST_FALL = 0.1;

// Against an idle program any cost is a large share, so this much of a core is always assumed.
static const double LEAST_LOAD = 0.25;

void budget_review(struct budget *budget, uint32_t ppm, struct budget_reading now) {
  int64_t elapsed = now.time - budget->since.time;
  if (elapsed < TIME_TO_RISE) return;
  double agent = (double)(now.agent_ns - budget->since.agent_ns);
  double program = (double)(now.process_ns - budget->since.process_ns) - agent;
  double least = LEAST_LOAD * (double)elapsed;
  double spent = agent / (program > least ? program : least) / (ppm / 1e6);
  if (spent <= 1 && elapsed < TIME_TO_FALL) return;
  budget->since = now;
  if (spent <= 1 && spent >= FALL_BELOW) return;
  double wanted = budget->stretch * (spent / AIM > FASTEST_FALL ? spent / AIM : FASTEST_FALL);
  budget->stretch = wanted < LONGEST_STRETCH ? (uint32_t)wanted + 1 : LONGEST_STRETCH;
}
