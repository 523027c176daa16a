// Decides how far to stretch the sampling intervals to keep the agent's cost under a share of the
// program's CPU time. No JVM, no shared state.
#ifndef DUNLIN_AGENT_BUDGET_BUDGET_H
#define DUNLIN_AGENT_BUDGET_BUDGET_H

#include <stdint.h>

enum { LONGEST_STRETCH = 1000 };

// Running totals.
struct budget_reading {
  int64_t time, agent_ns, process_ns;
};

struct budget {
  uint32_t stretch;
  struct budget_reading since;
};

// Updates `budget->stretch` for a share of `ppm` millionths. It rises at once and falls slowly.
void budget_review(struct budget *budget, uint32_t ppm, struct budget_reading now);

#endif
