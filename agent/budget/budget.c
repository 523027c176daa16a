#include "agent/budget/budget.h"

#include <sys/param.h>

#include "agent/os/clock.h"

static const int64_t TIME_TO_RISE = 200 * MILLISECOND;
static const int64_t TIME_TO_FALL = SECOND;

// Aiming below the budget leaves room for noise, and for what was spent before the stretch.
static const double AIM = 0.7;
static const double FASTEST_FALL = 0.1;

// Against an idle program any cost is a large share, so this much of a core is always assumed.
static const double LEAST_LOAD = 0.25;

// Some of the background thread's time no stretch can save, and that must not leave the sources
// with nothing. It is taken to be what the samples do not explain, up to a share of a core.
static const double BACKGROUND_PER_CAPTURE = 3;
static const double MOST_FIXED_COST = 0.004;
static const double LEAST_FOR_SOURCES = 0.2;

// Those that are on by default. Exact timing and spans have no interval to stretch.
enum { SAMPLING_SOURCES = 2 };
static const double MOST_FOR_EXACT = 0.8;
static const int64_t TIME_TO_JUDGE_EXACT = 500 * MILLISECOND;

void budget_reset(struct budget *budget, struct budget_reading now) {
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) budget->stretch[kind] = 1;
  budget->since = budget->span_since = now;
  budget->span_ppm = 0;
  budget_forget_exact(budget, now);
}

void budget_forget_exact(struct budget *budget, struct budget_reading now) {
  budget->exact_since = now;
  budget->exact_ppm = 0;
}

static uint32_t stretch_for(uint32_t stretch, double cost, double allowed, bool may_fall) {
  bool is_too_high = cost > allowed / AIM;
  bool is_too_low = may_fall && cost < allowed * AIM;
  if (!is_too_high && !is_too_low) return stretch;
  double wanted = stretch * MAX(cost / allowed, FASTEST_FALL);
  return wanted < LONGEST_STRETCH ? (uint32_t)wanted + 1 : LONGEST_STRETCH;
}

// Timing that costs too much is switched off. Spans never are.
static double share_for_sampling(const struct budget *budget, uint32_t ppm) {
  double most = ppm * MOST_FOR_EXACT;
  double timing = budget->exact_ppm > most ? 0 : budget->exact_ppm;
  return (ppm - MIN(timing + budget->span_ppm, most)) / 1e6;
}

bool budget_review(struct budget *budget, uint32_t ppm, struct budget_reading now) {
  int64_t elapsed = now.time - budget->since.time;
  if (elapsed < TIME_TO_RISE) return false;
  double capture[EVENT_KIND_COUNT];
  double captures = 0;
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    capture[kind] = (double)(now.capture_ns[kind] - budget->since.capture_ns[kind]);
    captures += capture[kind];
  }
  double agent = captures + (double)(now.background_ns - budget->since.background_ns);
  double program = (double)(now.process_ns - budget->since.process_ns) - agent;
  double limit = share_for_sampling(budget, ppm) * MAX(program, LEAST_LOAD * (double)elapsed);
  if (agent <= limit && elapsed < TIME_TO_FALL) return false;
  budget->since = now;

  double sources = MIN(agent, captures * (1 + BACKGROUND_PER_CAPTURE));
  sources = MAX(sources, agent - MOST_FIXED_COST * (double)elapsed);
  double for_sources = MAX(AIM * limit - (agent - sources), LEAST_FOR_SOURCES * limit);
  int sharers = SAMPLING_SOURCES + (capture[EVENT_NATIVE] > 0) + (capture[EVENT_WALL] > 0) +
                (capture[EVENT_LOCK] > 0);
  bool changed = false;
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    double cost = captures > 0 ? sources * capture[kind] / captures : 0;
    // An equal part, or all that the others leave.
    double allowed = MAX(for_sources / sharers, for_sources - (sources - cost));
    uint32_t stretch = stretch_for(budget->stretch[kind], cost, allowed, elapsed >= TIME_TO_FALL);
    if (stretch > budget->stretch[kind] && agent <= limit) continue;
    changed |= stretch != budget->stretch[kind];
    budget->stretch[kind] = stretch;
  }
  return changed;
}

static uint32_t ppm_of(int64_t cost, struct budget_reading since, struct budget_reading now) {
  double program = (double)(now.process_ns - since.process_ns - cost);
  double least = LEAST_LOAD * (double)(now.time - since.time);
  return (uint32_t)(1e6 * MIN((double)cost / MAX(program, least), 1000));
}

bool budget_allows_exact(struct budget *budget, uint32_t ppm, struct budget_reading now) {
  if (now.time - budget->exact_since.time < TIME_TO_JUDGE_EXACT) return true;
  budget->exact_ppm = ppm_of(now.exact_ns - budget->exact_since.exact_ns, budget->exact_since, now);
  budget->exact_since = now;
  return budget->exact_ppm <= ppm * MOST_FOR_EXACT;
}

bool budget_covers_spans(struct budget *budget, uint32_t ppm, struct budget_reading now) {
  if (now.time - budget->span_since.time < TIME_TO_JUDGE_EXACT) return true;
  budget->span_ppm = ppm_of(now.span_ns - budget->span_since.span_ns, budget->span_since, now);
  budget->span_since = now;
  return budget->span_ppm <= ppm;
}

uint32_t budget_longest_stretch(const struct budget *budget) {
  uint32_t longest = 1;
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) longest = MAX(longest, budget->stretch[kind]);
  return longest;
}
