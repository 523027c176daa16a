// The command's end of a trial (agent/trial.h): finds the JVM that does the work, switches its
// agent on and off, and reads its progress.
#ifndef DUNLIN_TOOLS_DUNLIN_OVERHEAD_TRIAL_H
#define DUNLIN_TOOLS_DUNLIN_OVERHEAD_TRIAL_H

#include "lockfree/log_buckets.h"
#include "tools/dunlin/live/target.h"
#include "tools/dunlin/overhead/estimate.h"
#include "tools/dunlin/overhead/own_cost.h"
#include "tools/dunlin/overhead/plan.h"

// What happened between two readings.
struct window {
  uint64_t ns, cpu_ns, calls, calls_ns;
  uint64_t durations[LOG_BUCKETS];
};

// How much the options make a switch do.
enum switching {
  SWITCH_TRIGGERS,  // at once
  SWITCH_SOURCES,   // they start and stop
  SWITCH_CODE,      // classes are rewritten, and then compiled anew
};

// Set `plan`, and zero the rest.
struct trial {
  const struct overhead_plan *plan;
  struct target target;
  enum side side;
  uint64_t time_ns, process_ns, agent_ns;  // the clocks at the last reading
  struct own_cost own;                     // while the agent was on, since this was last zeroed
  struct reply reply;
};

enum switching trial_switching(const struct options *options);

// The options with which a JVM must start. False when they are too long.
bool trial_options(const struct overhead_plan *plan, char list[REQUEST_OPTIONS_SIZE]);

// Looks once for a JVM of the command in which the method has been called. Sampling is on in it.
bool trial_find(struct trial *trial);

// The rest is false when the JVM has ended or does not answer, or an interruption is pending.

// Ends a window, and then switches to `next`, unless it is there.
bool trial_read(struct trial *trial, struct window *window, enum side next);

void trial_close(struct trial *trial);

#endif
