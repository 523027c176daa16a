// The agent's side of `dunlin overhead --progress`. It pauses sampling and the background thread's
// rounds, so that while they run the agent works just as it always does. Each request reads the
// progress since the one before. From the first on, the run's recording is of no use.
// For the background thread.
#ifndef DUNLIN_AGENT_TRIAL_H
#define DUNLIN_AGENT_TRIAL_H

#include <stdbool.h>

#include "agent/control/request.h"

// Replies with `time_ns`, `process_cpu_ns` and `agent_cpu_ns`, which are clocks, and with
// `peak_bytes`, `calls`, `calls_ns` and `durations`, which is `BUCKET COUNT` for each bucket.
void trial_serve(const struct request *request);

// Before any other change. Sampling goes on, and spans are recorded again until the next request.
void trial_interrupt(void);

bool trial_is_paused(void);

// How long the pauses were that have ended since the last call.
int64_t trial_take_delay(void);

// run_round, which in a trial is also timed.
void trial_run_round(void);

#endif
