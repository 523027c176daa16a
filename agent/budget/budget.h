// Decides how far to stretch each source's interval to keep the agent's cost under a share of the
// program's CPU time. No JVM, no shared state.
#ifndef DUNLIN_AGENT_BUDGET_BUDGET_H
#define DUNLIN_AGENT_BUDGET_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/profile/model.h"

enum { LONGEST_STRETCH = 1000 };

// Running totals.
struct budget_reading {
  int64_t time, process_ns, background_ns;
  int64_t capture_ns[EVENT_KIND_COUNT];  // on application threads
  int64_t exact_ns, span_ns;             // the same for timing and spans, which report less often
};

struct budget {
  uint32_t stretch[EVENT_KIND_COUNT];
  struct budget_reading since, exact_since, span_since;
  uint32_t exact_ppm, span_ppm;  // what they took lately, and sampling cannot have
};

void budget_reset(struct budget *budget, struct budget_reading now);

// What timing has cost until now is not held against the patterns to come.
void budget_forget_exact(struct budget *budget, struct budget_reading now);

// For a share of `ppm` millionths. A stretch rises at once and falls slowly. True when one changed.
bool budget_review(struct budget *budget, uint32_t ppm, struct budget_reading now);

// Just after timing has reported. False when it leaves too little for sampling.
bool budget_allows_exact(struct budget *budget, uint32_t ppm, struct budget_reading now);

// Just after spans have reported. False when they alone cost more than the budget.
bool budget_covers_spans(struct budget *budget, uint32_t ppm, struct budget_reading now);

uint32_t budget_longest_stretch(const struct budget *budget);

#endif
